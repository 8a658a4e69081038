(** Montgomery's reduction from the halves of whole products. *)
From Coq Require Import Lia ZArith.
From K1 Require Import Spec.Numbers.
Local Open Scope Z_scope.

(** With q = t / m mod r, the product q m has the lower half of t. So the difference of their upper
    halves is (t - q m) / r exactly. *)
Lemma montgomery_reduction r m m_inverse r_inverse t :
  1 < r -> 1 < m -> m_inverse * m mod r = 1 -> r * r_inverse mod m = 1 ->
  (t / r - (t mod r * m_inverse mod r) * m / r) mod m = t * r_inverse mod m.
Proof.
  intros Hr Hm Em Er. set (q := t mod r * m_inverse mod r).
  assert (Low : q * m mod r = t mod r).
  { unfold q. rewrite Z.mul_mod_idemp_l, <- Z.mul_assoc, <- Z.mul_mod_idemp_r, Em by lia.
    rewrite Z.mul_1_r. apply Z.mod_mod. lia. }
  set (d := t / r - q * m / r).
  assert (E : t = d * r + q * m).
  { pose proof (Z.div_mod t r). pose proof (Z.div_mod (q * m) r). unfold d. lia. }
  replace (t * r_inverse) with (d * (r * r_inverse) + q * r_inverse * m) by (clearbody d q; subst t; ring).
  now rewrite Z.mod_add, <- Z.mul_mod_idemp_r, Er, Z.mul_1_r by lia.
Qed.

Lemma upper_half_below a b : 0 <= a < R -> 0 <= b <= n -> 0 <= a * b / R < n.
Proof.
  intros Ha Hb. assert (0 < n) by easy. split; [apply Z.div_pos|apply Z.div_lt_upper_bound]; nia.
Qed.
