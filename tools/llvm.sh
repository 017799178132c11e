# Other scripts source this. It sets `llvm` to the folder of LLVM 22, or to nothing, and tells Cargo of it.

llvm=
for candidate in "${LLVM_SYS_221_PREFIX:-/usr/lib/llvm-22}/bin/llvm-config" llvm-config-22 llvm-config22 llvm-config \
    /usr/lib64/llvm22/bin/llvm-config /usr/lib/llvm22/bin/llvm-config /usr/lib/llvm/22/bin/llvm-config; do
    case $("$candidate" --version 2>/dev/null) in
        22.*) llvm=$("$candidate" --prefix) && break ;;
    esac
    # A folder that was named is the only one to try.
    [ -z "${LLVM_SYS_221_PREFIX:-}" ] || break
done
if [ -n "$llvm" ]; then
    export LLVM_SYS_221_PREFIX="$llvm" PATH="$PATH:$llvm/bin"
fi
