// What the compiler needs of MLIR and LLVM and their C APIs leave out.

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;

template <typename Names> static void list(const Names &names, MlirStringCallback each, void *data) {
  for (StringRef name : names)
    each(wrap(name), data);
}

extern "C" {

void rokListX86Cpus(MlirStringCallback each, void *data) {
  SmallVector<StringRef> names;
  llvm::X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
  list(names, each, data);
}

// Lists nothing for an unknown CPU.
void rokListX86Features(MlirStringRef cpu, MlirStringCallback each, void *data) {
  SmallVector<StringRef> names;
  if (llvm::X86::parseArchX86(unwrap(cpu)) != llvm::X86::CK_None)
    llvm::X86::getFeaturesForCPU(unwrap(cpu), names);
  list(names, each, data);
}

void rokListContextDialects(MlirContext context, MlirStringCallback each, void *data) {
  list(unwrap(context)->getAvailableDialects(), each, data);
}

void rokListRegistryDialects(MlirDialectRegistry registry, MlirStringCallback each, void *data) {
  list(unwrap(registry)->getDialectNames(), each, data);
}

// Sets native properties, such as `inbounds`, from a dictionary.
MlirLogicalResult rokOperationSetProperties(MlirOperation op, MlirAttribute dictionary) {
  auto complain = [&] { return emitError(unwrap(op)->getLoc()); };
  return wrap(unwrap(op)->setPropertiesFromAttribute(unwrap(dictionary), complain));
}

// The integer or float with these bits, least significant word first. Null for another type.
MlirAttribute rokNumberAttrFromBits(MlirType wrapped, size_t count, const uint64_t *words) {
  Type type = unwrap(wrapped);
  if (!type.isIntOrIndexOrFloat())
    return {nullptr};
  APInt bits(type.isIndex() ? IndexType::kInternalStorageBitWidth : type.getIntOrFloatBitWidth(),
             ArrayRef(words, count));
  if (auto floatType = dyn_cast<FloatType>(type))
    return wrap(FloatAttr::get(type, APFloat(floatType.getFloatSemantics(), bits)));
  return wrap(IntegerAttr::get(type, bits));
}

MlirType rokShapedTypeWithElement(MlirType wrapped, MlirType element) {
  Type shaped = unwrap(wrapped);
  if (auto vector = dyn_cast<VectorType>(shaped))
    return wrap(vector.cloneWith(std::nullopt, unwrap(element)));
  if (auto tensor = dyn_cast<TensorType>(shaped))
    return wrap(tensor.cloneWith(std::nullopt, unwrap(element)));
  return wrap(cast<BaseMemRefType>(shaped).cloneWith(std::nullopt, unwrap(element)));
}

// The C API's own takes only 32 bits of length.
MlirType rokLLVMArrayTypeGet(MlirType element, uint64_t length) {
  return wrap(LLVM::LLVMArrayType::get(unwrap(element), length));
}

MlirAttribute rokLLVMDereferenceableAttrGet(MlirContext context, uint64_t bytes) {
  return wrap(LLVM::DereferenceableAttr::get(unwrap(context), bytes, /*mayBeNull=*/false));
}

// The tag of a scalar type that is a direct child of the root.
MlirAttribute rokLLVMTBAATagAttrGet(MlirContext wrapped, MlirStringRef rootName, MlirStringRef typeName) {
  MLIRContext *context = unwrap(wrapped);
  auto root = LLVM::TBAARootAttr::get(context, StringAttr::get(context, unwrap(rootName)));
  auto member = LLVM::TBAAMemberAttr::get(context, root, 0);
  auto type = LLVM::TBAATypeDescriptorAttr::get(context, unwrap(typeName), member);
  return wrap(LLVM::TBAATagAttr::get(context, type, type, 0, /*constant=*/false));
}
}
