(** Each operation on words follows the semantics of Spec/StraightLine.v. *)
From Coq Require Import Bool Lia List ZArith Zdiv.
From K1 Require Import Checker.Facts Checker.Interval Checker.Polynomial Checker.Term Checker.Word.
From K1 Require Import Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

Lemma mod_mod_power z a b : 0 <= a -> 0 <= b -> (z mod 2 ^ a) mod 2 ^ b = z mod 2 ^ Z.min a b.
Proof.
  intros. apply Z.bits_inj'. intros i Hi. rewrite !Z.testbit_mod_pow2 by lia.
  destruct (Z.ltb_spec i a), (Z.ltb_spec i b), (Z.ltb_spec i (Z.min a b)); easy || lia.
Qed.

Lemma lor_disjoint high low k : 0 <= k -> 0 <= low < 2 ^ k -> Z.lor (high * 2 ^ k) low = high * 2 ^ k + low.
Proof.
  intros Hk Hlow. assert (Z.land (high * 2 ^ k) low = 0).
  { rewrite <- (Z.mod_small low (2 ^ k)), <- Z.land_ones by easy.
    rewrite (Z.land_comm low), Z.land_assoc, Z.land_ones, Z.mod_mul by lia. reflexivity. }
  now rewrite Z.add_nocarry_lxor, Z.lxor_lor.
Qed.

Lemma lxor_ones z k : 0 <= k -> 0 <= z < 2 ^ k -> Z.lxor z (Z.ones k) = Z.ones k - z.
Proof.
  intros Hk Hz. assert (D : Z.ldiff z (Z.ones k) = 0).
  { rewrite Z.ldiff_ones_r, Z.shiftr_div_pow2, Z.div_small by easy. apply Z.shiftl_0_l. }
  rewrite Z.sub_nocarry_ldiff by easy. apply Z.bits_inj'. intros i _.
  apply (f_equal (fun x => Z.testbit x i)) in D. rewrite Z.ldiff_spec, Z.bits_0 in D.
  rewrite Z.lxor_spec, Z.ldiff_spec. now destruct (Z.testbit z i), (Z.testbit (Z.ones k) i).
Qed.

Section Soundness.
  Context (v : valuation).

  Lemma narrow_sound width w z :
    0 <= width -> represents v w z -> represents v (narrow width w) (z mod 2 ^ width).
  Proof.
    destruct w as [t|t old]; cbn; [eauto|]. intros Hw (Hold & e & D & ->).
    split; [lia|]. exists e. auto using mod_mod_power.
  Qed.

  Lemma as_number_sound w z a : represents v w z -> as_number w = Some a -> z = a.
  Proof.
    unfold as_number. destruct (Z.eqb_spec (lower (bounds (unwrapped w))) (upper (bounds (unwrapped w))));
      [|easy].
    destruct w; cbn in *; [intros [_ H]|intros (_ & e' & [_ H] & ->)]; intros [= <-];
      unfold within in H; [|f_equal]; lia.
  Qed.

  Lemma as_mask_sound w z k : represents v w z -> as_mask w = Some k -> 0 <= k /\ z = Z.ones k.
  Proof.
    unfold as_mask. intros H. destruct (as_number w) as [a|] eqn:E; [|easy].
    apply (as_number_sound _ _ _ H) in E as <-. cbn zeta.
    destruct (Z.eqb_spec z (Z.ones (Z.log2 (z + 1)))); [|easy]. intros [= <-].
    auto using Z.log2_nonneg.
  Qed.

  Lemma fits_sound t z k : describes v t z -> fits t k = true -> 0 <= z < 2 ^ k.
  Proof. unfold fits, describes, within. rewrite andb_true_iff, Z.leb_le, Z.ltb_lt. lia. Qed.

  Lemma disjoint_sound s t x y :
    describes v s x -> describes v t y -> disjoint s t = true -> Z.lor x y = x + y.
  Proof.
    intros [<- _] Dy [Hfit H]%andb_true_iff. destruct (divide _ _) as [q|] eqn:E; [|easy].
    rewrite (value_divide v _ _ (Z.log2_up_nonneg _) _ E).
    eauto using lor_disjoint, Z.log2_up_nonneg, fits_sound.
  Qed.

  Context (known : facts) (Hknown : holds v known).

  Notation "o 'gives' z" := (yields v o (fun w => represents v w z)) (at level 70).

  Lemma exactly_sound w z : represents v w z -> yields v (exactly known w) (fun t => describes v t z).
  Proof. destruct w; cbn [exactly]; [easy|]. intros (? & e & ? & ->). now apply remainder_sound. Qed.

  Lemma low_bits_sound width w z :
    0 <= width -> represents v w z ->
    yields v (low_bits known width w) (fun t => exists e, describes v t e /\ eqm (2 ^ width) z e).
  Proof.
    intros Hw H. destruct w as [t|t own]; cbn [low_bits]; [now exists z|].
    destruct (Z.leb_spec width own).
    - destruct H as (? & e & ? & ->). exists e. split; [easy|]. unfold eqm.
      now rewrite mod_mod_power, Z.min_r.
    - apply exactly_sound in H. destruct (exactly _ _); try easy. now exists z.
  Qed.

  Lemma split_on_sound {A} w (otherwise : outcome A) Q :
    yields v otherwise Q -> yields v (split_on known w otherwise) Q.
  Proof. unfold split_on. now destruct (deciding_variable _ _). Qed.

  Lemma ring_operation_sound f (g : Z -> Z -> Z) width x y a b :
    (forall s t c d, describes v s c -> describes v t d -> describes v (f s t) (g c d)) ->
    (forall m a c, eqm m a c -> forall b d, eqm m b d -> eqm m (g a b) (g c d)) ->
    0 <= width -> represents v x a -> represents v y b ->
    ring_operation known f width x y gives g a b mod 2 ^ width.
  Proof.
    intros Hf Hg Hw Hx Hy.
    eapply yields_bind; [eapply low_bits_sound; eassumption|]. intros s (c & Ds & Ec).
    eapply yields_bind; [eapply low_bits_sound; eassumption|]. intros t (d & Dt & Ed).
    split; [easy|]. exists (g c d). split; [auto|now apply Hg].
  Qed.

  Lemma bitwise_and_sound x y a b :
    represents v x a -> represents v y b -> bitwise_and known x y gives Z.land a b.
  Proof.
    intros Hx Hy. unfold bitwise_and.
    assert (Masks : match as_mask y with
                    | Some k => Answer (narrow k x)
                    | None => match as_mask x with
                              | Some k => Answer (narrow k y)
                              | None => split_on known x (split_on known y Stuck)
                              end
                    end gives Z.land a b).
    { destruct (as_mask y) eqn:Ey; [|destruct (as_mask x) eqn:Ex].
      - destruct (as_mask_sound _ _ _ Hy Ey) as [? ->]. rewrite Z.land_ones by easy.
        now apply narrow_sound.
      - destruct (as_mask_sound _ _ _ Hx Ex) as [? ->]. rewrite Z.land_comm, Z.land_ones by easy.
        now apply narrow_sound.
      - now do 2 apply split_on_sound. }
    destruct (as_number x) eqn:Ex, (as_number y) eqn:Ey; try now destruct (as_mask x), (as_mask y).
    rewrite (as_number_sound _ _ _ Hx Ex), (as_number_sound _ _ _ Hy Ey). apply describes_number.
  Qed.

  Lemma bitwise_or_sound x y a b :
    represents v x a -> represents v y b -> bitwise_or known x y gives Z.lor a b.
  Proof.
    intros Hx Hy. eapply yields_bind; [apply exactly_sound, Hx|]. intros s Ds.
    eapply yields_bind; [apply exactly_sound, Hy|]. intros t Dt. cbn beta in *.
    destruct (_ || _) eqn:E; [|easy]. replace (Z.lor a b) with (a + b); [now apply describes_sum|].
    apply orb_true_iff in E as [E|E]; [|rewrite Z.lor_comm, Z.add_comm]; symmetry;
      eauto using disjoint_sound.
  Qed.

  Lemma bitwise_xor_sound x y a b :
    represents v x a -> represents v y b -> bitwise_xor known x y gives Z.lxor a b.
  Proof.
    intros Hx Hy. eapply yields_bind; [apply exactly_sound, Hx|]. intros t Dt. cbn beta in *.
    destruct (as_mask y) as [k|] eqn:E; [|easy]. destruct (as_mask_sound _ _ _ Hy E) as [? ->].
    destruct (fits t k) eqn:F; [|easy]. rewrite lxor_ones by eauto using fits_sound.
    apply describes_difference; auto using describes_number.
  Qed.

  Lemma shift_right_sound x z places :
    represents v x z -> shift_right known x places gives z / 2 ^ places.
  Proof.
    intros H. unfold shift_right. destruct (Z.leb_spec 0 places) as [Hk|]; [|easy].
    eapply yields_bind; [apply exactly_sound, H|]. intros whole [Ewhole Hwhole].
    eapply yields_bind; [apply exactly_sound, narrow_sound; eassumption|]. intros low [Elow _].
    destruct (divide _ _) as [high|] eqn:E; [|easy]. split; [|now apply within_quotients].
    apply (value_divide v _ _ Hk) in E. rewrite value_sub, Ewhole, Elow in E.
    apply Z.div_unique_pos with (r := z mod 2 ^ places); [apply Z.mod_pos_bound|cbn [formula]]; lia.
  Qed.

  Lemma as_signed_sound width x z :
    represents v x z -> yields v (as_signed known width x) (fun t => describes v t (signed width z)).
  Proof.
    intros H. unfold as_signed, signed. destruct (Z.leb_spec 0 width); [|easy].
    eapply yields_bind; [eapply low_bits_sound; eassumption|]. intros t (e & D & E).
    eapply yields_bind; [apply remainder_sound; eauto using describes_sum, describes_number|].
    intros r Dr. rewrite Zplus_mod, E, <- Zplus_mod.
    apply describes_difference; auto using describes_number.
  Qed.

  Lemma choose_sound condition x y c a b :
    represents v condition c -> represents v x a -> represents v y b ->
    choose known condition x y gives (if c =? 0 then b else a).
  Proof.
    intros Hc Hx Hy. unfold choose. destruct (as_number condition) eqn:E; [|now apply split_on_sound].
    rewrite <- (as_number_sound _ _ _ Hc E). now destruct (c =? 0).
  Qed.

  Lemma fetch_sound words zs x :
    Forall2 (represents v) words zs -> represents v (fetch known words x) (read zs x).
  Proof.
    intros H. destruct x as [position|z]; [|apply describes_number]. cbn [fetch read].
    assert (Hn : represents v (nth (N.to_nat position) words (Exact (number 0)))
                            (nth (N.to_nat position) zs 0)).
    { generalize (N.to_nat position). induction H; intros [|i]; cbn [nth]; auto; apply describes_number. }
    destruct (nth _ words _); cbn in *; [now apply describes_settle|].
    destruct Hn as (? & e & ? & ?). eauto using describes_settle.
  Qed.

  Lemma assign_sound words zs width value :
    Forall2 (represents v) words zs ->
    assign known words width value gives evaluate zs value mod 2 ^ width.
  Proof.
    intros H. unfold assign. destruct (Z.leb_spec 0 width) as [Hw|]; [|easy].
    pose proof (fun x => fetch_sound _ _ x H) as Hget.
    assert (Hnumber : forall z, represents v (Exact (number z)) z) by apply describes_number.
    assert (Narrowed : forall o z, o gives z -> (w <- o ;; Answer (narrow width w)) gives z mod 2 ^ width).
    { intros o z Ho. eapply yields_bind; [exact Ho|]. intros w. now apply narrow_sound. }
    destruct value; cbn [evaluate]; try apply Narrowed.
    - apply Hget.
    - apply ring_operation_sound; auto using describes_sum. apply Zplus_eqm.
    - apply ring_operation_sound; auto using describes_difference. apply Zminus_eqm.
    - apply ring_operation_sound; auto using describes_product. apply Zmult_eqm.
    - now apply bitwise_and_sound.
    - now apply bitwise_or_sound.
    - now apply bitwise_xor_sound.
    - apply ring_operation_sound; auto using describes_product. apply Zmult_eqm.
    - now apply shift_right_sound.
    - eapply yields_bind; [apply as_signed_sound, Hget|]. intros t D. now apply shift_right_sound.
    - now apply choose_sound.
    - now apply choose_sound.
  Qed.
End Soundness.
