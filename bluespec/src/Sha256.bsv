// SHA-256's compression function (FIPS 180-4, 6.2.2), one round a cycle.
// Padding, the initial state and HMAC are microcode.
package Sha256;

export Sha256_IFC(..), mkSha256;

import ConfigReg :: *;
import List      :: *;
import Vector    :: *;

import Isa :: *;

(* always_ready *)
interface Sha256_IFC;
   // Also abandons a compression under way.
   method Action set_state(Word value);
   // `state` holds the result from 67 cycles later.
   method Action compress(Word first_half, Word second_half);
   method Word state;
endinterface

typedef Bit#(32) Lane;
typedef struct { Lane a; Lane b; Lane c; Lane d; Lane e; Lane f; Lane g; Lane h; }
   Working deriving (Bits);

// Each round's sum h + K + W is formed a cycle early, so the first cycle only primes it.
typedef enum { Idle, Prime, Rounds, FeedForward } Phase deriving (Bits, Eq);

function Lane rotr(Lane x, Integer places) = (x >> places) | (x << (32 - places));
function Lane big_sigma0(Lane x)   = rotr(x, 2) ^ rotr(x, 13) ^ rotr(x, 22);
function Lane big_sigma1(Lane x)   = rotr(x, 6) ^ rotr(x, 11) ^ rotr(x, 25);
function Lane small_sigma0(Lane x) = rotr(x, 7) ^ rotr(x, 18) ^ (x >> 3);
function Lane small_sigma1(Lane x) = rotr(x, 17) ^ rotr(x, 19) ^ (x >> 10);
function Lane choice(Lane x, Lane y, Lane z)   = (x & y) ^ (~x & z);
function Lane majority(Lane x, Lane y, Lane z) = (x & y) ^ (x & z) ^ (y & z);

function Bool is_prime(Integer number);
   function Bool leaves_remainder(Integer divisor) = mod(number, divisor) != 0;
   return List::all(leaves_remainder, upto(2, min(number - 1, 17)));  // enough below 19^2
endfunction

// 4.2.2: the first 32 fractional bits of a prime's cube root.
function Lane round_constant(Integer prime);
   Integer root = 0;
   for (Integer place = 34; place >= 0; place = place - 1)
      if ((root + 2 ** place) ** 3 <= prime * 2 ** 96) root = root + 2 ** place;
   return fromInteger(mod(root, 2 ** 32));
endfunction

// 311 is the 64th prime.
Vector#(64, Lane) round_constants =
   toVector(List::map(round_constant, List::filter(is_prime, upto(2, 311))));

// Each bit is picked from a column of 64, which is one LUT. As a `case` it would be three deep.
function Lane constant_of(UInt#(6) round);
   function Bit#(1) picked(Vector#(64, Bit#(1)) column) = pack(column)[round];
   return pack(Vector::map(picked, Vector::transpose(Vector::map(unpack, round_constants))));
endfunction

(* synthesize *)
module mkSha256(Sha256_IFC);
   Reg#(Phase)             rg_phase    <- mkConfigReg(Idle);
   Reg#(UInt#(6))          rg_next     <- mkConfigRegU;  // the round whose sum is being formed
   Reg#(Word)              rg_state    <- mkConfigRegU;
   Reg#(Working)           rg_working  <- mkConfigRegU;
   Reg#(Vector#(16, Lane)) rg_schedule <- mkConfigRegU;  // the oldest word at the top
   Reg#(Lane)              rg_sum      <- mkConfigRegU;
   Reg#(Lane)              rg_sum_d    <- mkConfigRegU;  // rg_sum + d

   RWire#(Word)      rw_state <- mkRWire;
   RWire#(Bit#(512)) rw_block <- mkRWire;

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_phase;
      if (isValid(rw_state.wget)) rg_phase <= Idle;
      else if (isValid(rw_block.wget)) rg_phase <= Prime;
      else if (rg_phase == Prime) rg_phase <= Rounds;
      else if (rg_phase == Rounds && rg_next == 0) rg_phase <= FeedForward;
      else if (rg_phase == FeedForward) rg_phase <= Idle;
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_schedule;
      let w = rg_schedule;
      if (rw_block.wget matches tagged Valid .block) begin
         rg_schedule <= unpack(block);
         rg_next     <= 0;
      end
      else if (rg_phase != Idle) begin
         rg_schedule <= shiftInAt0(w, (small_sigma1(w[1]) + w[6]) + (small_sigma0(w[14]) + w[15]));
         rg_next     <= rg_next + 1;
         Working first = unpack(rg_state);
         let coming_d = rg_phase == Prime ? first.d : rg_working.c;
         let coming_h = rg_phase == Prime ? first.h : rg_working.g;
         let sum      = coming_h + w[15] + constant_of(rg_next);
         rg_sum      <= sum;
         rg_sum_d    <= sum + coming_d;
      end
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_round;
      // d + T1 and T1 + T2 share no adder, so that each has a single carry chain.
      let v = rg_working;
      let e = rg_sum_d + big_sigma1(v.e) + choice(v.e, v.f, v.g);
      let a = rg_sum + big_sigma1(v.e) + choice(v.e, v.f, v.g) + big_sigma0(v.a) + majority(v.a, v.b, v.c);
      if (rg_phase == Prime) rg_working <= unpack(rg_state);
      else if (rg_phase == Rounds)
         rg_working <= Working {a: a, b: v.a, c: v.b, d: v.c, e: e, f: v.e, g: v.f, h: v.g};
   endrule

   (* fire_when_enabled, no_implicit_conditions *)
   rule rl_state;
      Vector#(8, Lane) sums = Vector::zipWith(\+ , unpack(rg_state), unpack(pack(rg_working)));
      if (rw_state.wget matches tagged Valid .value) rg_state <= value;
      else if (rg_phase == FeedForward) rg_state <= pack(sums);
   endrule

   method set_state = rw_state.wset;
   method Action compress(Word first_half, Word second_half) = rw_block.wset({first_half, second_half});
   method state = rg_state;
endmodule

endpackage
