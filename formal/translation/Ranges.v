(** [gives] asks that open functions fit their ports. One that has a definition must be shown to. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Spec.Sha256 Translation.Bounds.
Local Open Scope Z_scope.

Lemma words_fit {A} (f : A -> Z) xs :
  0 <= number 32 (map (fun x => word (f x)) xs) < (2 ^ 32) ^ Z.of_nat (length xs).
Proof.
  unfold number. induction xs as [|x xs Earlier] using rev_ind; [split; easy|].
  rewrite map_app, fold_left_app, app_length, Nat2Z.inj_add, Z.pow_add_r by lia. cbn [map fold_left length].
  pose proof (masked 0xFFFFFFFF (f x)) as Word. rewrite Z.land_comm in Word. fold (word (f x)) in Word.
  change ((2 ^ 32) ^ Z.of_nat 1) with (2 ^ 32). revert Earlier. generalize ((2 ^ 32) ^ Z.of_nat (length xs)). lia.
Qed.

Lemma compress_fits H block : 0 <= compress H block < 2 ^ 256.
Proof.
  unfold compress. generalize (fold_left round K (digits 32 16 block, digits 32 8 H)). intros last. cbv zeta.
  rewrite (map_ext _ (fun pair => word (fst pair + snd pair))) by (intros []; reflexivity).
  split; [apply words_fit|]. eapply Z.lt_le_trans; [apply words_fit|].
  apply (Z.pow_le_mono_r (2 ^ 32) _ 8); [easy|]. rewrite combine_length. change (length (digits 32 8 H)) with 8%nat. lia.
Qed.
