(** Prove a contract by running the checker. Nothing here depends on the code being checked. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Checker.Claim Checker.Contract Spec.Contracts Spec.StraightLine.
Local Open Scope Z_scope.

Ltac reify a b e :=
  lazymatch e with
  | a => constr:(A)
  | b => constr:(B)
  | ?x + ?y => let x := reify a b x in let y := reify a b y in constr:(Plus x y)
  | ?x - ?y => let x := reify a b x in let y := reify a b y in constr:(Minus x y)
  | ?x * ?y => let x := reify a b x in let y := reify a b y in constr:(Times x y)
  | _ => constr:(Number e)
  end.

(** The kernel evaluates the check once, at [Qed], and fails there if it says no. *)
Ltac run_checker := vm_cast_no_check (eq_refl true).

Ltac check_computes count a b a_limit b_limit :=
  lazymatch goal with
  | |- computes ?l ?f _ (?e mod ?m) =>
      let target := reify a b e in
      refine (check_residue l count a_limit b_limit f target m (fun a b => denote a b 0 target)
                (fun _ _ _ => eq_refl) _ a b _ _);
      [run_checker|assumption|assumption]
  end.

(** For a meaning of the form (a polynomial in the operands) mod (a constant). *)
Ltac by_checker :=
  let a := fresh "a" in
  let b := fresh "b" in
  lazymatch goal with
  | |- binary _ _ ?limit _ => intros a b ? ?; check_computes 2%nat a b limit limit
  | |- unary _ _ ?limit _ =>
      intros a ?; pose (b := 0); assert (0 <= b < 1) by (unfold b; lia); check_computes 1%nat a b limit 1
  end.
