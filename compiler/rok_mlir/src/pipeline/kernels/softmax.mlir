// The softmax of one line, from the buffer %0 to the buffer %1. The line has %2 elements.
//
// It computes in $WORK, which is at least an `f32`. A conversion between equal types is a bitcast.

%start = arith.constant 0 : index
%step = arith.constant 1 : index
%run = arith.constant $RUN : index
%zero = arith.constant 0.0 : $WORK
%no_total = arith.constant 0.0 : f64
%one = arith.constant 1.0 : $WORK
%minus_one = arith.constant -1.0 : $WORK
%lowest = arith.divf %minus_one, %zero : $WORK

// A NaN is passed over here, and spoils the total below.
%largest = scf.for %i = %start to %2 step %step iter_args(%so_far = %lowest) -> $WORK {
  %element = memref.load %0[$INDICES] : $INPUT
  %x = $WIDEN %element : $ELEMENT to $WORK
  %is_larger = arith.cmpf ogt, %x, %lowest : $WORK
  %number = arith.select %is_larger, %x, %lowest : $WORK
  %next = arith.maxnumf %so_far, %number fastmath<nnan, nsz> : $WORK
  scf.yield %next : $WORK
}

// Runs of the line are added up on their own, so that a long one loses no weight.
%total = scf.for %first = %start to %2 step %run iter_args(%earlier = %no_total) -> f64 {
  %limit = arith.addi %first, %run : index
  %end = arith.minsi %limit, %2 : index
  %partial = scf.for %i = %first to %end step %step iter_args(%so_far = %zero) -> $WORK {
    %element = memref.load %0[$INDICES] : $INPUT
    %x = $WIDEN %element : $ELEMENT to $WORK
    %shifted = arith.subf %x, %largest : $WORK
    %weight = math.exp %shifted : $WORK
    %stored = $NARROW %weight : $WORK to $ELEMENT
    memref.store %stored, %1[$INDICES] : $OUTPUT
    %next = arith.addf %so_far, %weight fastmath<reassoc> : $WORK
    scf.yield %next : $WORK
  }
  %wide = $TO_TOTAL %partial : $WORK to f64
  %carried = arith.addf %earlier, %wide : f64
  scf.yield %carried : f64
}

%divisor = $FROM_TOTAL %total : f64 to $WORK
%scale = arith.divf %one, %divisor : $WORK
scf.for %i = %start to %2 step %step {
  %stored = memref.load %1[$INDICES] : $OUTPUT
  %weight = $WIDEN %stored : $ELEMENT to $WORK
  %share = arith.mulf %weight, %scale : $WORK
  %result = $NARROW %share : $WORK to $ELEMENT
  memref.store %result, %1[$INDICES] : $OUTPUT
}
return
