(** Integers that the checker knows exactly, as a polynomial, and roughly, as an interval. *)
From Coq Require Import Bool Lia List ZArith.
From K1 Require Import Checker.Facts Checker.Interval Checker.Polynomial.
Import ListNotations.
Local Open Scope Z_scope.

Record term := Term { formula : polynomial; bounds : interval }.

Definition describes (v : valuation) (t : term) (z : Z) : Prop :=
  value v (formula t) = z /\ within (bounds t) z.

Definition number (z : Z) : term := Term (constant z) (point z).
Definition sum (s t : term) : term := Term (add (formula s) (formula t)) (plus (bounds s) (bounds t)).
Definition multiple (k : Z) (t : term) : term := Term (scale k (formula t)) (stretch k (bounds t)).
Definition difference (s t : term) : term := sum s (multiple (-1) t).
Definition product (s t : term) : term :=
  Term (mul (formula s) (formula t)) (times (bounds s) (bounds t)).

(** The variable of a term that can take just two values, such as a carry or a mask. *)
Definition deciding_variable (known : facts) (t : term) : option positive :=
  match formula t with
  | [([x], _)] | [([x], _); ([], _)] =>
      match range known x with
      | Some i => if upper i =? lower i + 1 then Some x else None
      | None => None
      end
  | _ => None
  end.

(** A term that a case split has decided becomes a number. Long ones are not worth the look. *)
Definition settle (known : facts) (t : term) : term :=
  if (length (formula t) <=? 2)%nat then
    match polynomial_range known (formula t) with
    | Some i => if lower i =? upper i then number (lower i) else t
    | None => t
    end
  else t.

(** [t / 2^k]. A division is named only once, so that the high and low parts of a number add up
    to it again, and carries cancel along a chain. *)
Definition quotient (known : facts) (t : term) (k : Z) : outcome term :=
  let i := quotients k (bounds t) in
  if lower i =? upper i then Answer (number (lower i)) else
  match divide k (formula t), deciding_variable known t with
  | Some p, _ => Answer (Term p i)
  | None, Some x => Split x
  | None, None =>
      match find (fun d => if places d =? k then same (dividend d) (formula t) else false)
                 (divisions known) with
      | Some d => Answer (Term (variable (quotient_variable d)) i)
      | None => Define (formula t) (bounds t) k
      end
  end.

Definition remainder (known : facts) (t : term) (k : Z) : outcome term :=
  q <- quotient known t k ;;
  Answer (Term (add (formula t) (scale (- 2 ^ k) (formula q))) (remainders k (bounds t) (bounds q))).

Section Soundness.
  Context (v : valuation).

  Lemma describes_number z : describes v (number z) z.
  Proof. split; [apply value_constant|apply within_point]. Qed.

  Lemma describes_sum s t x y : describes v s x -> describes v t y -> describes v (sum s t) (x + y).
  Proof. intros [<- ?] [<- ?]. split; [apply value_add|now apply within_plus]. Qed.

  Lemma describes_multiple k t x : describes v t x -> describes v (multiple k t) (k * x).
  Proof. intros [<- ?]. split; [apply value_scale|now apply within_stretch]. Qed.

  Lemma describes_difference s t x y :
    describes v s x -> describes v t y -> describes v (difference s t) (x - y).
  Proof.
    intros. replace (x - y) with (x + -1 * y) by lia. now apply describes_sum, describes_multiple.
  Qed.

  Lemma describes_product s t x y :
    describes v s x -> describes v t y -> describes v (product s t) (x * y).
  Proof. intros [<- ?] [<- ?]. split; [apply value_mul|now apply within_times]. Qed.

  Context (known : facts) (Hknown : holds v known).

  Lemma describes_settle t z : describes v t z -> describes v (settle known t) z.
  Proof.
    intros D. unfold settle. destruct (_ <=? _)%nat; [|easy].
    destruct (polynomial_range _ _) as [i|] eqn:E; [|easy].
    destruct (Z.eqb_spec (lower i) (upper i)); [|easy].
    apply (polynomial_range_sound v) in E; [|easy]. destruct D as [D _]. unfold within in E.
    replace z with (lower i) by lia. apply describes_number.
  Qed.

  Lemma quotient_sound t k z :
    0 <= k -> describes v t z -> yields v (quotient known t k) (fun q => describes v q (z / 2 ^ k)).
  Proof.
    intros Hk [<- Hz]. pose proof (within_quotients k _ _ Hk Hz) as Hq. unfold quotient.
    set (i := quotients k (bounds t)) in *. destruct (Z.eqb_spec (lower i) (upper i)).
    { unfold within in Hq. replace (_ / _) with (lower i) by lia. apply describes_number. }
    destruct (divide k (formula t)) as [p|] eqn:E.
    { split; [|easy]. rewrite (value_divide v k _ Hk p E), Z.div_mul by lia. reflexivity. }
    destruct (deciding_variable known t); [easy|].
    destruct (find _ _) as [d|] eqn:F; [|easy]. apply find_some in F as [Hin F].
    destruct (Z.eqb_spec (places d) k) as [<-|]; [|easy]. apply same_eq in F.
    split; [|easy]. cbn [formula]. rewrite value_variable, <- F.
    now apply (proj1 (Forall_forall _ _) (proj2 Hknown)).
  Qed.

  Lemma remainder_sound t k z :
    0 <= k -> describes v t z ->
    yields v (remainder known t k) (fun r => describes v r (z mod 2 ^ k)).
  Proof.
    intros Hk D. eapply yields_bind; [eapply quotient_sound; eassumption|].
    intros q [Eq Hq]. destruct D as [Ez Hz]. split; cbn [formula bounds].
    - autorewrite with polynomial. rewrite Eq, Ez, Z.mod_eq by lia. ring.
    - now apply within_remainders.
  Qed.
End Soundness.
