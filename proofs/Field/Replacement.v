(** Each kernel gives the field element that the Fiat-Crypto function it replaces would. *)
From Coq Require Import Lia List ZArith Zdiv.
From K1 Require Import Field.AdderCorrect Field.MultiplierCorrect Field.ScalarProduct.
From K1 Require Import Spec.Contracts Spec.Numbers Spec.StraightLine.
From K1 Require Field.FiatNCorrect Field.FiatPCorrect.
From Extracted Require Import Kernels.
From Extracted Require FiatN FiatP.
Local Open Scope Z_scope.

Lemma radix_inverts : R * R_inverse p mod p = 1 /\ R * R_inverse n mod n = 1.
Proof. now vm_compute. Qed.

Lemma replaces_by_contracts m represent kernel l fiat limit (f g : Z -> Z -> Z) :
  binary whole kernel limit (fun a b => f a b mod m) -> binary l fiat m (fun a b => g a b mod m) ->
  m <= limit -> (forall a, 0 <= a < m -> 0 <= represent a < m) ->
  (forall a b, g (represent a) (represent b) mod m = represent (f a b mod m)) ->
  replaces m represent kernel l fiat.
Proof.
  intros Hkernel Hfiat Hlimit Hrange Hmap a b Ha Hb. exists (f a b mod m).
  split; [apply Z.mod_pos_bound; lia|]. split; [apply Hkernel; lia|]. rewrite <- Hmap. auto.
Qed.

Lemma montgomery_in_range a : 0 <= a < p -> 0 <= montgomery p a < p.
Proof. intros _. now apply Z.mod_pos_bound. Qed.

Lemma fp_add_replaces : replaces p (montgomery p) k1_fp_add FiatP.layout FiatP.add.
Proof.
  apply (replaces_by_contracts _ _ _ _ _ _ _ _ fp_add_correct FiatPCorrect.add_correct);
    [easy|apply montgomery_in_range|].
  intros a b. unfold montgomery. now rewrite <- Zplus_mod, Zmult_mod_idemp_l, Z.mul_add_distr_r.
Qed.

Lemma fp_sub_replaces : replaces p (montgomery p) k1_fp_sub FiatP.layout FiatP.sub.
Proof.
  apply (replaces_by_contracts _ _ _ _ _ _ _ _ fp_sub_correct FiatPCorrect.sub_correct);
    [easy|apply montgomery_in_range|].
  intros a b. unfold montgomery. now rewrite <- Zminus_mod, Zmult_mod_idemp_l, Z.mul_sub_distr_r.
Qed.

Lemma fp_mul_replaces : replaces p (montgomery p) k1_fp_mul FiatP.layout FiatP.mul.
Proof.
  apply (replaces_by_contracts _ _ _ _ _ _ _ _ fp_mul_correct FiatPCorrect.mul_correct);
    [easy|apply montgomery_in_range|].
  intros a b. unfold montgomery. destruct radix_inverts as [E _]. revert E.
  generalize (R_inverse p). generalize R p. intros r m inverse E.
  rewrite <- Zmult_mod_idemp_l, <- (Zmult_mod (a * r)), !Zmult_mod_idemp_l.
  replace (a * r * (b * r) * inverse) with (a * b * r * (r * inverse)) by ring.
  now rewrite <- Zmult_mod_idemp_r, E, Z.mul_1_r.
Qed.

Lemma replaces_alike m kernel l fiat (f : Z -> Z -> Z) :
  binary whole kernel m (fun a b => f a b mod m) -> binary l fiat m (fun a b => f a b mod m) ->
  replaces m (fun a => a) kernel l fiat.
Proof. intros Hkernel Hfiat. eapply replaces_by_contracts; eauto using Z.le_refl. Qed.

Lemma fn_add_replaces : replaces n (fun a => a) k1_fn_add FiatN.layout FiatN.add.
Proof. exact (replaces_alike _ _ _ _ _ fn_add_correct FiatNCorrect.add_correct). Qed.

Lemma fn_sub_replaces : replaces n (fun a => a) k1_fn_sub FiatN.layout FiatN.sub.
Proof. exact (replaces_alike _ _ _ _ _ fn_sub_correct FiatNCorrect.sub_correct). Qed.

Lemma fn_mul_replaces : replaces n (fun a => a) k1_fn_mul FiatN.layout FiatN.mul.
Proof. exact (replaces_alike _ _ _ _ _ fn_mul_correct FiatNCorrect.mul_correct). Qed.

Definition all_modulo_p := conj fp_add_replaces (conj fp_sub_replaces fp_mul_replaces).
Definition all_modulo_n := conj fn_add_replaces (conj fn_sub_replaces fn_mul_replaces).
