(** The meaning of what the front end reads from C: straight-line code on unsigned integers. *)
From Coq Require Import List ZArith.
Import ListNotations.
Local Open Scope Z_scope.

(** A variable is known by its position: the parameters, then each result in the order made. *)
Inductive operand := Var (position : N) | Const (number : Z).

Inductive operation :=
| Copy (x : operand)
| Add (x y : operand)
| Sub (x y : operand)
| Mul (x y : operand)
| And (x y : operand)
| Or (x y : operand)
| Xor (x y : operand)
| ShiftLeft (x : operand) (places : Z)
| ShiftRight (x : operand) (places : Z)
| SignedShiftRight (width : Z) (x : operand) (places : Z)
| Nonzero (x : operand)
| Select (condition if_set if_clear : operand).

Inductive function := Function (parameter_widths : list Z) (code : statements)
with statements :=
| Assign (width : Z) (value : operation) (rest : statements)
| Call (callee : function) (arguments : list operand) (rest : statements)
| Return (results : list operand).

Definition read (variables : list Z) (x : operand) : Z :=
  match x with
  | Var position => nth (N.to_nat position) variables 0
  | Const number => number
  end.

(** [x] as a two's complement number of [width] bits. *)
Definition signed (width x : Z) : Z := (x + 2 ^ (width - 1)) mod 2 ^ width - 2 ^ (width - 1).

Definition evaluate (variables : list Z) (value : operation) : Z :=
  let get := read variables in
  match value with
  | Copy x => get x
  | Add x y => get x + get y
  | Sub x y => get x - get y
  | Mul x y => get x * get y
  | And x y => Z.land (get x) (get y)
  | Or x y => Z.lor (get x) (get y)
  | Xor x y => Z.lxor (get x) (get y)
  | ShiftLeft x places => get x * 2 ^ places
  | ShiftRight x places => get x / 2 ^ places
  | SignedShiftRight width x places => signed width (get x) / 2 ^ places
  | Nonzero x => if get x =? 0 then 0 else 1
  | Select condition if_set if_clear => if get condition =? 0 then get if_clear else get if_set
  end.

(** Every variable wraps at its width. A call with the wrong number of arguments gives nothing. *)
Fixpoint run (f : function) (arguments : list Z) : list Z :=
  let 'Function widths code := f in
  if (length widths =? length arguments)%nat
  then execute code (map (fun '(width, x) => x mod 2 ^ width) (combine widths arguments))
  else []
with execute (code : statements) (variables : list Z) : list Z :=
  match code with
  | Assign width value rest => execute rest (variables ++ [evaluate variables value mod 2 ^ width])
  | Call callee arguments rest =>
      execute rest (variables ++ run callee (map (read variables) arguments))
  | Return results => map (read variables) results
  end.

(** How a C function holds a number: [limb_count] limbs, the least significant first. *)
Record layout := { limb_bits : Z; limb_count : nat }.

Fixpoint split (bits : Z) (count : nat) (x : Z) : list Z :=
  match count with
  | O => []
  | S count => x mod 2 ^ bits :: split bits count (x / 2 ^ bits)
  end.

Definition limbs (l : layout) (x : Z) : list Z := split (limb_bits l) (limb_count l) x.

(** On the limbs of [operands], [f] returns the limbs of [result], which fits them. *)
Definition computes (l : layout) (f : function) (operands : list Z) (result : Z) : Prop :=
  run f (flat_map (limbs l) operands) = limbs l result
  /\ 0 <= result < 2 ^ (limb_bits l * Z.of_nat (limb_count l)).
