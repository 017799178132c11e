// Math functions for a device, which has no C library. Narrower floats are widened to use them.
//
// Each reduces its argument and sums a Taylor series. LLVM unrolls the loops and folds the coefficients.

// 1 + x/d(1) * (1 + x/d(2) * (...)), where d(n) is the product of the next `%factors` numbers after `%last`.
func.func private @rok.device.series(%x: f64, %last: i64, %factors: i64, %terms: i64) -> f64
    attributes {passthrough = ["alwaysinline"]} {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %one = arith.constant 1.0 : f64
  %sum = scf.for %done = %c0 to %terms step %c1 iter_args(%inner = %one) -> f64 : i64 {
    %n = arith.subi %terms, %done : i64
    %used = arith.muli %n, %factors : i64
    %top = arith.addi %last, %used : i64
    %below = arith.subi %top, %c1 : i64
    %is_single = arith.cmpi eq, %factors, %c1 : i64
    %other = arith.select %is_single, %c1, %below : i64
    %product = arith.muli %top, %other : i64
    %divisor = arith.sitofp %product : i64 to f64
    %coefficient = arith.divf %one, %divisor : f64
    %ratio = arith.mulf %x, %coefficient : f64
    %next = math.fma %ratio, %inner, %one : f64
    scf.yield %next : f64
  }
  return %sum : f64
}

// e^r - 1, for r within ln 2 / 2 of zero.
func.func private @rok.device.small_expm1(%r: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %terms = arith.constant 13 : i64
  %series = call @rok.device.series(%r, %c1, %c1, %terms) : (f64, i64, i64, i64) -> f64
  %result = arith.mulf %r, %series : f64
  return %result : f64
}

// x * 2^k for a whole k up to 1100 in size, in two steps so that each factor is a normal number.
func.func private @rok.device.scale(%x: f64, %k: f64) -> f64 {
  %c1 = arith.constant 1 : i64
  %shift = arith.constant 52 : i64
  %bias = arith.constant 1023 : i64
  %whole = llvm.call_intrinsic "llvm.fptosi.sat.i64.f64"(%k) : (f64) -> i64
  %half = arith.shrsi %whole, %c1 : i64
  %rest = arith.subi %whole, %half : i64
  %half_biased = arith.addi %half, %bias : i64
  %rest_biased = arith.addi %rest, %bias : i64
  %half_bits = arith.shli %half_biased, %shift : i64
  %rest_bits = arith.shli %rest_biased, %shift : i64
  %first = arith.bitcast %half_bits : i64 to f64
  %second = arith.bitcast %rest_bits : i64 to f64
  %partly = arith.mulf %x, %first : f64
  %result = arith.mulf %partly, %second : f64
  return %result : f64
}

// Splits x, held within the bound, into k ln 2 + r. Gives k and e^r - 1.
func.func private @rok.device.split_exp(%x: f64, %bound: f64) -> (f64, f64) {
  %log2_e = arith.constant 1.4426950408889634 : f64
  %minus_ln2 = arith.constant -0.6931471805599453 : f64
  %minus_ln2_rest = arith.constant -2.3190468138462996e-17 : f64
  %least = arith.negf %bound : f64
  %is_low = arith.cmpf olt, %x, %least : f64
  %is_high = arith.cmpf ogt, %x, %bound : f64
  %raised = arith.select %is_low, %least, %x : f64
  %held = arith.select %is_high, %bound, %raised : f64
  %doublings = arith.mulf %held, %log2_e : f64
  %k = math.roundeven %doublings : f64
  %rough = math.fma %k, %minus_ln2, %held : f64
  %r = math.fma %k, %minus_ln2_rest, %rough : f64
  %growth = call @rok.device.small_expm1(%r) : (f64) -> f64
  return %k, %growth : f64, f64
}

func.func private @rok.device.exp(%x: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %bound = arith.constant 750.0 : f64
  %k, %growth = call @rok.device.split_exp(%x, %bound) : (f64, f64) -> (f64, f64)
  %near_one = arith.addf %growth, %one : f64
  %result = call @rok.device.scale(%near_one, %k) : (f64, f64) -> f64
  return %result : f64
}

func.func private @rok.device.exp2(%x: f64) -> f64 {
  %ln2 = arith.constant 0.6931471805599453 : f64
  %least = arith.constant -1100.0 : f64
  %most = arith.constant 1100.0 : f64
  %raised = arith.maximumf %x, %least : f64
  %held = arith.minimumf %raised, %most : f64
  %k = math.roundeven %held : f64
  %fraction = arith.subf %held, %k : f64
  %r = arith.mulf %fraction, %ln2 : f64
  %near_one = call @rok.device.exp(%r) : (f64) -> f64
  %result = call @rok.device.scale(%near_one, %k) : (f64, f64) -> f64
  return %result : f64
}

// m / (m + 2), where m is e^(2|x|) - 1.
func.func private @rok.device.tanh(%x: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %two = arith.constant 2.0 : f64
  %bound = arith.constant 44.0 : f64
  %size = math.absf %x : f64
  %twice = arith.mulf %size, %two : f64
  %k, %growth = call @rok.device.split_exp(%twice, %bound) : (f64, f64) -> (f64, f64)
  %power = call @rok.device.scale(%one, %k) : (f64, f64) -> f64
  %offset = arith.subf %power, %one : f64
  %m = math.fma %power, %growth, %offset : f64
  %divisor = arith.addf %m, %two : f64
  %ratio = arith.divf %m, %divisor : f64
  %result = math.copysign %ratio, %x : f64
  return %result : f64
}

// Splits x into 2^k m, with m between the square roots of 1/2 and 2. Gives k and ln m = 2 atanh((m - 1) / (m + 1)).
// For zero, infinity, NaN or a negative number, k is the logarithm itself.
func.func private @rok.device.split_log(%x: f64) -> (f64, f64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %shift = arith.constant 52 : i64
  %terms = arith.constant 11 : i64
  %root_half = arith.constant 0x3FE6A09E667F3BCD : i64
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %two = arith.constant 2.0 : f64
  %lift = arith.constant 64.0 : f64
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %minus_infinity = arith.constant 0xFFF0000000000000 : f64
  %nan = arith.constant 0x7FF8000000000000 : f64

  %may_be_subnormal = arith.cmpf olt, %x, %one : f64
  %lifted = arith.select %may_be_subnormal, %lift, %zero : f64
  %normal = call @rok.device.scale(%x, %lifted) : (f64, f64) -> f64
  %bits = arith.bitcast %normal : f64 to i64
  %beyond = arith.subi %bits, %root_half : i64
  %exponent = arith.shrsi %beyond, %shift : i64
  %exponent_bits = arith.shli %exponent, %shift : i64
  %m_bits = arith.subi %bits, %exponent_bits : i64
  %m = arith.bitcast %m_bits : i64 to f64
  %doublings = arith.sitofp %exponent : i64 to f64
  %k = arith.subf %doublings, %lifted : f64

  %above = arith.subf %m, %one : f64
  %below = arith.addf %m, %one : f64
  %s = arith.divf %above, %below : f64
  %square = arith.mulf %s, %s : f64
  %series = scf.for %done = %c0 to %terms step %c1 iter_args(%inner = %zero) -> f64 : i64 {
    %left = arith.subi %terms, %done : i64
    %even = arith.addi %left, %left : i64
    %odd = arith.subi %even, %c1 : i64
    %divisor = arith.sitofp %odd : i64 to f64
    %coefficient = arith.divf %two, %divisor : f64
    %next = math.fma %square, %inner, %coefficient : f64
    scf.yield %next : f64
  }
  %log_m = arith.mulf %s, %series : f64

  %is_zero = arith.cmpf oeq, %x, %zero : f64
  %is_infinite = arith.cmpf oeq, %x, %infinity : f64
  %is_undefined = arith.cmpf ult, %x, %zero : f64
  %unless_zero = arith.select %is_zero, %minus_infinity, %k : f64
  %unless_infinite = arith.select %is_infinite, %infinity, %unless_zero : f64
  %whole = arith.select %is_undefined, %nan, %unless_infinite : f64
  return %whole, %log_m : f64, f64
}

func.func private @rok.device.log(%x: f64) -> f64 {
  %ln2 = arith.constant 0.6931471805599453 : f64
  %k, %log_m = call @rok.device.split_log(%x) : (f64) -> (f64, f64)
  %result = math.fma %k, %ln2, %log_m : f64
  return %result : f64
}

func.func private @rok.device.log2(%x: f64) -> f64 {
  %log2_e = arith.constant 1.4426950408889634 : f64
  %k, %log_m = call @rok.device.split_log(%x) : (f64) -> (f64, f64)
  %result = math.fma %log_m, %log2_e, %k : f64
  return %result : f64
}

func.func private @rok.device.log10(%x: f64) -> f64 {
  %log10_e = arith.constant 0.4342944819032518 : f64
  %natural = call @rok.device.log(%x) : (f64) -> f64
  %result = arith.mulf %natural, %log10_e : f64
  return %result : f64
}

// The sine of x plus some quarter turns. Three doubles of pi / 2 are too few for an x beyond 2^40, so that traps.
func.func private @rok.device.turned_sin(%x: f64, %turns: i64) -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %terms = arith.constant 9 : i64
  %zero = arith.constant 0.0 : f64
  %largest = arith.constant 1099511627776.0 : f64
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %per_quarter = arith.constant 0.6366197723675814 : f64
  %quarter_high = arith.constant -1.5707963267948966 : f64
  %quarter_middle = arith.constant -6.123233995736766e-17 : f64
  %quarter_low = arith.constant 1.4973849048591698e-33 : f64

  %size = math.absf %x : f64
  %is_large = arith.cmpf ogt, %size, %largest : f64
  %is_finite = arith.cmpf olt, %size, %infinity : f64
  %is_too_large = arith.andi %is_large, %is_finite : i1
  scf.if %is_too_large {
    llvm.intr.trap
  }
  %quarters = arith.mulf %x, %per_quarter : f64
  %k = math.roundeven %quarters : f64
  %rough = math.fma %k, %quarter_high, %x : f64
  %finer = math.fma %k, %quarter_middle, %rough : f64
  %finest = math.fma %k, %quarter_low, %finer : f64
  %is_unreduced = arith.cmpf oeq, %k, %zero : f64
  %r = arith.select %is_unreduced, %x, %finest : f64

  %square = arith.mulf %r, %r : f64
  %ratio = arith.negf %square : f64
  %cosine = call @rok.device.series(%ratio, %c0, %c2, %terms) : (f64, i64, i64, i64) -> f64
  %over_r = call @rok.device.series(%ratio, %c1, %c2, %terms) : (f64, i64, i64, i64) -> f64
  %sine = arith.mulf %r, %over_r : f64

  %whole = llvm.call_intrinsic "llvm.fptosi.sat.i64.f64"(%k) : (f64) -> i64
  %quadrant = arith.addi %whole, %turns : i64
  %is_odd = arith.trunci %quadrant : i64 to i1
  %half = arith.shrui %quadrant, %c1 : i64
  %is_opposite = arith.trunci %half : i64 to i1
  %value = arith.select %is_odd, %cosine, %sine : f64
  %opposite = arith.negf %value : f64
  %result = arith.select %is_opposite, %opposite, %value : f64
  return %result : f64
}

func.func private @rok.device.sin(%x: f64) -> f64 {
  %turns = arith.constant 0 : i64
  %result = call @rok.device.turned_sin(%x, %turns) : (f64, i64) -> f64
  return %result : f64
}

func.func private @rok.device.cos(%x: f64) -> f64 {
  %turns = arith.constant 1 : i64
  %result = call @rok.device.turned_sin(%x, %turns) : (f64, i64) -> f64
  return %result : f64
}

func.func private @rok.device.tan(%x: f64) -> f64 {
  %sine = call @rok.device.sin(%x) : (f64) -> f64
  %cosine = call @rok.device.cos(%x) : (f64) -> f64
  %result = arith.divf %sine, %cosine : f64
  return %result : f64
}

// The error grows with the size of the exponent, so this serves only floats that are narrower than `f64`.
func.func private @rok.device.pow(%x: f64, %y: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %half = arith.constant 0.5 : f64
  %one = arith.constant 1.0 : f64
  %minus_infinity = arith.constant 0xFFF0000000000000 : f64
  %nan = arith.constant 0x7FF8000000000000 : f64
  %size = math.absf %x : f64
  %log = call @rok.device.log(%size) : (f64) -> f64
  %exponent = arith.mulf %log, %y : f64
  %power = call @rok.device.exp(%exponent) : (f64) -> f64
  %is_unit = arith.cmpf oeq, %size, %one : f64
  %magnitude = arith.select %is_unit, %one, %power : f64

  %whole = math.trunc %y : f64
  %halved = arith.mulf %y, %half : f64
  %whole_halved = math.trunc %halved : f64
  %is_whole = arith.cmpf oeq, %whole, %y : f64
  %is_fraction = arith.cmpf une, %whole, %y : f64
  %is_uneven = arith.cmpf une, %whole_halved, %halved : f64
  %is_odd = arith.andi %is_whole, %is_uneven : i1
  %sign = arith.select %is_odd, %x, %one : f64
  %signed = math.copysign %magnitude, %sign : f64

  %is_negative = arith.cmpf olt, %x, %zero : f64
  %is_finite = arith.cmpf ogt, %x, %minus_infinity : f64
  %has_no_roots = arith.andi %is_negative, %is_finite : i1
  %is_undefined = arith.andi %has_no_roots, %is_fraction : i1
  %unless_zeroth = arith.select %is_undefined, %nan, %signed : f64
  %is_zeroth = arith.cmpf oeq, %y, %zero : f64
  %result = arith.select %is_zeroth, %one, %unless_zeroth : f64
  return %result : f64
}
