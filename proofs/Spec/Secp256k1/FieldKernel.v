(** What the HLS field kernel answers, for any operation code and any two 256-bit numbers. *)
From Coq Require Import Bool List ZArith.
From K1 Require Import Spec.Numbers Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

Definition words : layout := {| limb_bits := 32; limb_count := 8 |}.

Definition success (result : Z) : list Z := limbs words result ++ [0].
Definition bad_operand : list Z := limbs words 0 ++ [1].
Definition bad_operation : list Z := limbs words 0 ++ [2].

Definition checked (a b result : Z) : list Z :=
  if (a <? p) && (b <? p) then success (result mod p) else bad_operand.

Definition field_answer (operation a b : Z) : list Z :=
  match operation with
  | 0 => checked a b (a * b)
  | 1 => checked a a (a * a)
  | 2 => checked a b (a + b)
  | 3 => checked a b (a - b)
  | _ => bad_operation
  end.
