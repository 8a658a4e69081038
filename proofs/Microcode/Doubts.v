(** What a checked key's microcode wants to be zero, as bluespec/microcode/checked.py has it. It always is. *)
From Coq Require Import Bool Lia List ZArith ZifyBool.
From K1 Require Import Curve.Coordinates Curve.Group Curve.Multiples Curve.Order Curve.PrimeField Curve.Schemes Primality.Moduli.
From K1 Require Import Chosen.Windows Microcode.Comb Microcode.Keys Microcode.Nonce Microcode.Operations Microcode.Residues.
From K1 Require Import Microcode.Sums Microcode.Table Spec.Commands Spec.Curve Spec.Ecdsa Spec.Instructions Spec.Numbers.
Import ListNotations.
Local Open Scope Z_scope.

Section Reference.
  Context (B : builder).

  Definition point_doubt (k : term) : term :=
    let z := W (comb column_by_pairs k) in let is_finite := less (constant 0) z in
    both (either is_finite is_finite) (xor (z * inverted false z)%term (constant 1)).

  Definition key_doubt : term := point_doubt (input SLOT_KEY).

  Definition nonce_doubt (k : term) : term :=
    both (less (constant 0) k) (xor (montgomery_product k (to_montgomery (inverted true k))) (constant 1)).

  Definition sign_doubt (second with_entropy : bool) : term :=
    let k := reduce true (nonce second (input SLOT_KEY) (reduce true (input DIGEST)) (if with_entropy then Some (input ENTROPY) else None)) in
    xor (point_doubt k) (nonce_doubt k).

  Definition exchange_doubt : term :=
    let point := normalised (windows (peer_or_G B) (input SLOT_KEY)) in xor (snd point * snd point)%term (right_side B (fst point)).
End Reference.

Section Correct.
  Context (x : operands) {B m} {V : faithful B m x}.

  Opaque comb windows normalised inverted nonce.

  Lemma no_doubt scalar t u condition product : value t = u mod modulus scalar -> value condition = mask (0 <? value t) ->
    (forall i, value (inverted scalar t) = i mod modulus scalar -> value product = u * i mod modulus scalar) ->
    value (both condition (xor product (constant 1))) = 0.
  Proof.
    intros T Condition Product. rewrite (masked_value _ _ _ Condition). destruct (Z.ltb_spec 0 (value t)) as [Nonzero|]; [|reflexivity].
    destruct (inverted_value scalar t u T) as (i & I%Product & Inverse). pose proof (modulus_range scalar) as Range.
    assert (Unit : u mod modulus scalar <> 0) by (clear - T Nonzero; lia).
    rewrite xor_value, I, <- Zmult_mod_idemp_r, (Inverse Unit), inverse_inverts, constant_value; [reflexivity|easy| |clear - Range; lia|exact Unit].
    destruct scalar; [exact n_is_prime|exact p_is_prime].
  Qed.

  Lemma point_doubt_value k : table_correct (table m) -> value (point_doubt B k) = 0.
  Proof.
    intros Table. destruct (comb_is_a_point Table k) as (_ & _ & _ & z & (_ & _ & Hz%holds_residue) & _).
    unfold point_doubt. revert Hz. generalize (W (comb column_by_pairs k)). intros t T. apply (no_doubt false t _ _ _ T).
    - now rewrite (either_mask _ _ _ _ (less_value _ _) (less_value _ _)), orb_diag, constant_value.
    - intros i I. rewrite mul_value, T, I. symmetry. apply Zmult_mod.
  Qed.

  Lemma sign_doubt_value second with_entropy : table_correct (table m) -> value (sign_doubt B second with_entropy) = 0.
  Proof.
    intros Table. unfold sign_doubt. cbv zeta. rewrite xor_value, (point_doubt_value _ Table), Z.lxor_0_l.
    generalize (nonce second (input SLOT_KEY) (reduce true (input DIGEST)) (if with_entropy then Some (input ENTROPY) else None)).
    intros k. apply (no_doubt true _ _ _ _ (reduce_value true k)).
    - now rewrite less_value, constant_value.
    - intros i. apply plain_product, (reduce_value true).
  Qed.

  Lemma exchange_doubt_value : is_scalar (x SLOT_KEY) = true -> value (exchange_doubt B) = 0.
  Proof.
    intros Key. destruct (base_is_a_point x) as (a & Finite & Base).
    destruct (finite_point _ (multiple_finite _ a (proj1 (is_scalar_iff _) Key) Finite)) as (_ & u & v & Point).
    unfold exchange_doubt. cbv zeta. rewrite xor_value, mul_value, (right_side_value x).
    destruct (normalised_correct _ _ _ _ (windows_correct _ _ _ _ Base (key_residue x Key)) Point) as [-> ->].
    pose proof (proj2 (on_curve_iff _) (ex_intro _ _ Point)) as [_ Equation%Z.eqb_eq]%andb_prop.
    now apply Z.lxor_eq_0_iff.
  Qed.
End Correct.
