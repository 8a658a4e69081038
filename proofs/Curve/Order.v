(** G has order n, and its multiples are the whole curve. *)
From Coq Require Import Lia List ZArith.
From Coqprime Require GZnZ SMain.
From K1 Require Import Curve.Cyclic Curve.Evaluation Curve.Coordinates Curve.Group Curve.Multiples.
From K1 Require Import Primality.Moduli Spec.Curve Spec.Numbers.
Local Open Scope Z_scope.

Lemma G_on_curve : on_curve G = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

Lemma n_times_G : times n G = Infinity.
Proof. rewrite (fast_times_correct _ _ G_on_curve). vm_cast_no_check (eq_refl Infinity). Qed.

Lemma no_order_two (a : element) : a ⊕ a = zero -> a = zero.
Proof.
  intros E. destruct (coordinates a) as [[x y]|] eqn:A; [exfalso|now apply at_infinity].
  pose proof (plus_cases _ _ _ _ _ _ A A) as Sum. rewrite E in Sum. change (coordinates zero) with (@None (F * F)) in Sum.
  remember None as result eqn:R. destruct Sum as [_ Y| |]; [|discriminate R..].
  apply (product_nonzero _ _ two_nonzero (y_nonzero _ _ (equation _ _ _ A))).
  transitivity (y + y)%F; [ring|]. rewrite Y at 1. ring.
Qed.

(** Each x has at most two points. *)
Lemma few_points : exists all : list element, (forall a, In a all) /\ Z.of_nat (length all) <= 2 * p + 1.
Proof.
  assert (Positive : 0 < p) by reflexivity.
  pose proof (GZnZ.in_all_znz p Positive) as Complete. pose proof (GZnZ.all_znz_length p Positive) as Length.
  revert Complete Length. generalize (GZnZ.all_znz p Positive). intros field Complete Length.
  exists (SMain.FELLK theory field Complete). split; [now apply SMain.FELLK_in|].
  pose proof (SMain.FELLK_length theory field Complete) as Bound. rewrite Length in Bound. unfold element. lia.
Qed.

Section Generator.
  Context (g : element) (g_is_G : to_point g = G).

  Lemma g_order : n · g = zero.
  Proof. apply to_point_injective. rewrite to_point_multiple, g_is_G by discriminate. exact n_times_G. Qed.

  Lemma g_nonzero : g <> zero.
  Proof. intros E. rewrite E in g_is_G. discriminate g_is_G. Qed.

  Lemma g_generates a : exists k, 0 <= k < n /\ a = k · g.
  Proof.
    destruct few_points as (all & Complete & Few).
    apply (generates (SMain.ceqb theory) all Complete no_order_two n n_is_prime);
      [reflexivity|apply (Z.le_lt_trans _ _ _ Few); reflexivity|exact g_order|exact g_nonzero].
  Qed.
End Generator.

Lemma generator : exists g, to_point g = G.
Proof. apply on_curve_iff, G_on_curve. Qed.

Lemma order_divides_n (a : element) : n · a = zero.
Proof.
  destruct generator as [g Hg]. destruct (g_generates g Hg a) as (k & _ & ->).
  rewrite <- multiple_mul, Z.mul_comm, multiple_mul, (g_order g Hg). apply multiple_zero.
Qed.

Lemma multiples_congruent j k (a : element) : j mod n = k mod n -> j · a = k · a.
Proof. intros E. now rewrite <- (multiple_mod n j), E, multiple_mod by apply order_divides_n. Qed.

Theorem curve_is_cyclic P : on_curve P = true <-> exists k, 0 <= k < n /\ P = times k G.
Proof.
  destruct generator as [g Hg]. rewrite on_curve_iff, <- Hg. split.
  - intros [a <-]. destruct (g_generates g Hg a) as (k & Hk & ->). exists k. split; [exact Hk|apply to_point_multiple, Hk].
  - intros (k & Hk & ->). exists (k · g). apply to_point_multiple, Hk.
Qed.

Theorem every_order_is_n P k : on_curve P = true -> P <> Infinity -> 0 <= k -> times k P = Infinity <-> k mod n = 0.
Proof.
  intros [a <-]%on_curve_iff Finite Hk. rewrite <- to_point_multiple by assumption.
  rewrite <- (multiple_vanishes n n_is_prime k a (order_divides_n a)) by (intros ->; now apply Finite).
  split; [intros E; apply to_point_injective, E|intros ->; reflexivity].
Qed.
