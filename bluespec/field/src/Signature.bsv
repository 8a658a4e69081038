// The parameters of k1_field, as hls/k1_field.h declares them.
package Signature;

export Word, Number, Request(..), Response(..);
export Vector :: *;

import Vector :: *;

typedef Bit#(32) Word;
// The least significant word is first.
typedef Vector#(8, Word) Number;

typedef struct {
   Word   operation;
   Number a;
   Number b;
} Request deriving (Bits);

typedef struct {
   Number result;
   Word   status;
} Response deriving (Bits);

endpackage
