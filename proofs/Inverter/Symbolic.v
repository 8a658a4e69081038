(** Run a short function on variables, in plain arithmetic. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Field.Stepping Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

Lemma and_mask x mask k : mask = Z.ones k -> 0 <= k -> Z.land x mask = x mod 2 ^ k.
Proof. intros ->. apply Z.land_ones. Qed.

Lemma xor_mask x mask k : mask = Z.ones k -> 0 <= x < mask + 1 -> Z.lxor x mask = mask - x.
Proof.
  intros -> H. rewrite Z.ones_equiv in H. assert (0 <= k) by (destruct k; cbn in H; lia).
  assert (E : Z.land x (Z.ones k) = x) by (rewrite Z.land_ones, Z.mod_small; lia).
  assert (D : Z.ldiff x (Z.ones k) = 0) by (rewrite Z.ldiff_ones_r, Z.shiftr_div_pow2, Z.div_small, Z.shiftl_0_l; lia).
  rewrite (Z.sub_nocarry_ldiff _ _ D). apply Z.bits_inj'. intros i _.
  rewrite Z.lxor_spec, Z.ldiff_spec, <- E, Z.land_spec. now destruct (Z.testbit x i), (Z.testbit _ i).
Qed.

Lemma or_above high k low : 0 <= k -> 0 <= low < 2 ^ k -> Z.lor (high * 2 ^ k) low = low + 2 ^ k * high.
Proof.
  intros Hk H. assert (E : Z.land (high * 2 ^ k) low = 0).
  { rewrite <- (Z.mod_small low (2 ^ k)), <- Z.land_ones, (Z.land_comm low), Z.land_assoc by easy.
    now rewrite Z.land_ones, Z.mod_mul by lia. }
  rewrite <- Z.lxor_lor, <- Z.add_nocarry_lxor by easy. lia.
Qed.

Lemma test_nonzero x : ((if x =? 0 then 0 else 1) =? 0) = (x =? 0).
Proof. now destruct (x =? 0). Qed.

(** Bounds follow an expression's shape, which is far quicker than asking [lia] at each step. *)
Lemma sum_below x y a b : 0 <= x < a -> 0 <= y < b -> 0 <= x + y < a + b - 1.
Proof. lia. Qed.

Lemma product_below x y a b : 0 <= x < a -> 0 <= y < b -> 0 <= x * y < (a - 1) * (b - 1) + 1.
Proof. nia. Qed.

Lemma quotient_below x a k : 0 < k -> 0 <= x < a -> 0 <= x / k < (a - 1) / k + 1.
Proof. intros Hk H. pose proof (Z.div_le_mono x (a - 1) k). pose proof (Z.div_pos x k). lia. Qed.

Lemma complement_below x mask : 0 <= x < mask + 1 -> 0 <= mask - x < mask + 1.
Proof. lia. Qed.

Lemma choice_below (c : bool) x y a b : 0 <= x < a -> 0 <= y < b -> 0 <= (if c then x else y) < Z.max a b.
Proof. destruct c; lia. Qed.

Lemma number_below x : (0 <=? x) = true -> 0 <= x < x + 1.
Proof. lia. Qed.

Lemma wider x a b : 0 <= x < a -> (a <=? b) = true -> 0 <= x < b.
Proof. lia. Qed.

Ltac some_bound :=
  lazymatch goal with
  | _ : 0 <= ?x < _ |- 0 <= ?x < _ => eassumption
  | |- 0 <= _ + _ < _ => apply sum_below; some_bound
  | |- 0 <= _ * _ < _ => apply product_below; some_bound
  | |- 0 <= _ / _ < _ => apply quotient_below; [reflexivity|some_bound]
  | |- 0 <= _ mod _ < _ => apply Z.mod_pos_bound; reflexivity
  | |- 0 <= _ - _ < _ => apply complement_below; bounded
  | |- 0 <= (if _ then _ else _) < _ => apply choice_below; some_bound
  | |- _ => apply number_below; reflexivity
  end
with bounded := eapply wider; [some_bound|vm_compute; reflexivity].

Lemma entering (post : list Z -> Prop) widths code arguments :
  Forall2 (fun width x => 0 <= x < 2 ^ width) widths arguments ->
  post (execute code arguments) -> post (run (Function widths code) arguments).
Proof.
  intros H. rewrite run_enter by now apply Forall2_length in H.
  replace (map _ _) with arguments; [easy|]. induction H; cbn [combine map]; [easy|].
  now rewrite Z.mod_small, <- IHForall2.
Qed.

Lemma assigning (post : list Z -> Prop) width value rest variables :
  (forall x, x = evaluate variables value -> post (execute rest (variables ++ [x mod 2 ^ width]))) ->
  post (execute (Assign width value rest) variables).
Proof. intros H. now apply H. Qed.

Lemma calling (post : list Z -> Prop) callee arguments rest variables (contract : list Z -> Prop) :
  contract (run callee (map (read variables) arguments)) ->
  (forall results, contract results -> post (execute rest (variables ++ results))) ->
  post (execute (Call callee arguments rest) variables).
Proof. intros C H. now apply H. Qed.

(** A goal is [post (run f arguments)], or [post (execute code variables)] on the way there. *)
Ltac enter :=
  lazymatch goal with |- ?post (run ?f ?arguments) =>
    let body := eval hnf in f in change (post (run body arguments)) end;
  apply entering; [repeat (apply Forall2_cons; [bounded|]); apply Forall2_nil|].

Ltac look_up_in H := cbv [read evaluate nth N.to_nat Pos.to_nat Pos.iter_op Nat.add] in H.

(** Unlike [easy], it does not search the context, which is long. *)
Ltac now_computed := apply Z.leb_le; reflexivity.

Ltac in_arithmetic H :=
  lazymatch type of H with
  | _ = Z.land _ ?mask =>
      let k := eval vm_compute in (Z.log2 (mask + 1)) in rewrite (and_mask _ mask k eq_refl) in H by now_computed
  | _ = Z.lxor _ ?mask =>
      let k := eval vm_compute in (Z.log2 (mask + 1)) in rewrite (xor_mask _ mask k eq_refl) in H by bounded
  | _ = Z.lor _ _ => rewrite or_above in H by (now_computed || bounded)
  | _ = if _ then _ else _ => rewrite ?test_nonzero in H
  | _ => idtac
  end.

Ltac assign :=
  lazymatch goal with |- _ (execute (Assign ?width _ _) _) =>
    let x := fresh "x" in let H := fresh "H" in
    apply assigning; intros x H; look_up_in H; in_arithmetic H;
    try rewrite (Z.mod_small x (2 ^ width)) by (rewrite H; bounded); cbn [app]; subst x
  end.

Ltac each_choice :=
  repeat match goal with |- context [?x =? 0] =>
    lazymatch x with context [_ =? 0] => fail | _ => destruct (Z.eqb_spec x 0) as [?Case|?Case] end end.

Ltac finish :=
  lazymatch goal with |- ?post (execute (Return ?results) ?variables) =>
    change (post (map (read variables) results)) end; list_variables.
