(** Pocklington certificates, checked on plain integers so that no primitive type is assumed. *)
From Coq Require Import Bool Lia List ZArith Znumtheory Zpow_facts.
From Coqprime Require Pocklington.
Import ListNotations.
Local Open Scope Z_scope.

(** [factors] are known primes whose product divides [candidate - 1] and exceeds its square root. *)
Record step := Step { candidate : Z; witness : Z; factors : list Z }.

Definition member (x : Z) (xs : list Z) : bool := existsb (Z.eqb x) xs.
Definition product (xs : list Z) : Z := fold_right Z.mul 1 xs.

Definition step_holds (known : list Z) (s : step) : bool :=
  let '(Step m a qs) := s in
  let f := product qs in
  (1 <? f) && (0 <? (m - 1) / f) && (m - 1 =? f * ((m - 1) / f)) && (m <? f * f) && (1 <? a)
  && (Zpow_mod a (m - 1) m =? 1)
  && forallb (fun q => member q known && (Z.gcd (Zpow_mod a ((m - 1) / q) m - 1) m =? 1)) qs.

Definition certified (steps : list step) : list Z :=
  fold_left (fun known s => if step_holds known s then candidate s :: known else known) steps [2].

Lemma member_prime x xs : Forall prime xs -> member x xs = true -> prime x.
Proof. intros H (y & Hy & ->%Z.eqb_eq)%existsb_exists. eapply Forall_forall; eassumption. Qed.

Lemma prime_factor_listed q qs : Forall prime qs -> prime q -> (q | product qs) -> In q qs.
Proof.
  intros H Hq. induction H as [|x qs Hx _ IH]; cbn.
  - intros ?%Z.divide_1_r. destruct Hq. lia.
  - intros [D|D]%prime_mult; auto. left. symmetry. now apply prime_div_prime.
Qed.

Lemma step_sound known s : Forall prime known -> step_holds known s = true -> prime (candidate s).
Proof.
  destruct s as [m a qs]. cbn [step_holds candidate]. intros Hknown.
  rewrite !andb_true_iff, !Z.ltb_lt, !Z.eqb_eq, forallb_forall.
  intros [[[[[[Hf Hr] E] Hsize] Ha] Fermat] Hqs]. assert (Hm : m <> 0) by nia.
  apply (Pocklington.PocklingtonCorollary1 _ _ _ Hf Hr E Hsize). intros q Hq D.
  apply prime_factor_listed in D; [| |easy].
  - apply Hqs, andb_true_iff in D as [_ G%Z.eqb_eq]. rewrite Zpow_mod_correct in * by easy.
    exists a. do 2 (split; [easy|]).
    rewrite Z.gcd_comm, <- Z.gcd_mod, <- Zminus_mod_idemp_l, Z.gcd_mod, Z.gcd_comm by easy. exact G.
  - apply Forall_forall. intros x [? _]%Hqs%andb_true_iff. eauto using member_prime.
Qed.

Theorem certified_prime steps x : member x (certified steps) = true -> prime x.
Proof.
  apply member_prime. unfold certified. generalize (Forall_cons _ prime_2 (Forall_nil _)).
  generalize [2]. induction steps as [|s steps IH]; intros known H; [easy|]. cbn [fold_left].
  apply IH. destruct (step_holds known s) eqn:E; eauto using step_sound.
Qed.
