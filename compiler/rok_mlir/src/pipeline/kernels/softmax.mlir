// The softmax of one line, from the buffer %0 to the buffer %1. The line has %2 elements.

%start = arith.constant 0 : index
%step = arith.constant 1 : index
%zero = arith.constant 0.0 : $ELEMENT
%one = arith.constant 1.0 : $ELEMENT
%minus_one = arith.constant -1.0 : $ELEMENT
%lowest = arith.divf %minus_one, %zero : $ELEMENT

// A NaN is passed over here, and spoils the total below.
%largest = scf.for %i = %start to %2 step %step iter_args(%so_far = %lowest) -> $ELEMENT {
  %x = memref.load %0[$INDICES] : $INPUT
  %is_larger = arith.cmpf ogt, %x, %lowest : $ELEMENT
  %number = arith.select %is_larger, %x, %lowest : $ELEMENT
  %next = arith.maxnumf %so_far, %number fastmath<nnan, nsz> : $ELEMENT
  scf.yield %next : $ELEMENT
}

%total = scf.for %i = %start to %2 step %step iter_args(%so_far = %zero) -> $ELEMENT {
  %x = memref.load %0[$INDICES] : $INPUT
  %shifted = arith.subf %x, %largest : $ELEMENT
  %weight = math.exp %shifted : $ELEMENT
  memref.store %weight, %1[$INDICES] : $OUTPUT
  %next = arith.addf %so_far, %weight fastmath<reassoc> : $ELEMENT
  scf.yield %next : $ELEMENT
}

%scale = arith.divf %one, %total : $ELEMENT
scf.for %i = %start to %2 step %step {
  %weight = memref.load %1[$INDICES] : $OUTPUT
  %share = arith.mulf %weight, %scale : $ELEMENT
  memref.store %share, %1[$INDICES] : $OUTPUT
}
return
