// What the compiler needs of MLIR and LLVM and their C APIs leave out.

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace mlir;

template <typename Names> static void list(const Names &names, MlirStringCallback each, void *data) {
  for (StringRef name : names)
    each(wrap(name), data);
}

// Null unless the triple's back end has been initialized.
static std::unique_ptr<llvm::MCSubtargetInfo> subtarget(MlirStringRef name, StringRef cpu) {
  std::string error;
  llvm::Triple triple(unwrap(name));
  const llvm::Target *backEnd = llvm::TargetRegistry::lookupTarget(triple, error);
  return std::unique_ptr<llvm::MCSubtargetInfo>(backEnd ? backEnd->createMCSubtargetInfo(triple, cpu, "") : nullptr);
}

extern "C" {

void rokListCpus(MlirStringRef triple, MlirStringCallback each, void *data) {
  if (auto info = subtarget(triple, ""))
    for (const auto &cpu : info->getAllProcessorDescriptions())
      each(wrap(StringRef(cpu.Key)), data);
}

void rokListCpuFeatures(MlirStringRef triple, MlirStringRef cpu, MlirStringCallback each, void *data) {
  if (auto info = subtarget(triple, unwrap(cpu)))
    for (const auto &feature : info->getEnabledProcessorFeatures())
      each(wrap(StringRef(feature.Key)), data);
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
