(** An interval for the result of each kind of cell. *)
From Coq Require Import Bool Lia ZArith.
From K1 Require Import Checker.Interval Translation.Netlist.
Local Open Scope Z_scope.

Definition inside (i j : interval) : bool := (lower j <=? lower i) && (upper i <=? upper j).

Lemma within_inside i j x : inside i j = true -> within i x -> within j x.
Proof. unfold inside, within. lia. Qed.

(** By a shift, since a power takes a step for each bit. *)
Definition range (signed : bool) (width : positive) : interval :=
  let half := Z.shiftl 1 (Zpos width - 1) in
  if signed then Interval (- half) (half - 1) else Interval 0 (2 * half - 1).

Lemma within_range signed width x :
  within (range signed width) x <-> 0 <= x - least signed (Zpos width) < 2 ^ Zpos width.
Proof.
  unfold range, within, least. rewrite Z.shiftl_1_l.
  replace (2 ^ Zpos width) with (2 * 2 ^ (Zpos width - 1)) by (rewrite <- Z.pow_succ_r by lia; f_equal; lia).
  destruct signed; cbn [lower upper]; lia.
Qed.

Lemma low_bits_within signed width x : within (range signed width) (low_bits signed (Zpos width) x).
Proof. apply within_range. unfold low_bits. rewrite Z.add_simpl_r. apply Z.mod_pos_bound. lia. Qed.

Lemma low_bits_all signed width x : within (range signed width) x -> low_bits signed (Zpos width) x = x.
Proof. intros Fits%within_range. unfold low_bits. rewrite Z.mod_small by exact Fits. lia. Qed.

Lemma low_bits_twice signed inner width more x : 0 < width <= more ->
  low_bits signed width (low_bits inner more x) = low_bits signed width x.
Proof.
  intros Fewer. unfold low_bits. f_equal. rewrite (Z.mod_eq _ (2 ^ more)) by lia.
  generalize ((x - least inner more) / 2 ^ more). intros q.
  replace (2 ^ more) with (2 ^ (more - width) * 2 ^ width) by (rewrite <- Z.pow_add_r by lia; f_equal; lia).
  rewrite <- (Z.mod_add _ (2 ^ (more - width) * q)) by lia. f_equal. ring.
Qed.

Lemma above k x : 0 <= k -> (Z.shiftr x k = 0 <-> 0 <= x < 2 ^ k) /\ (Z.shiftr x k = -1 <-> - 2 ^ k <= x < 0).
Proof.
  intros Places. rewrite Z.shiftr_div_pow2 by exact Places. assert (Power : 0 < 2 ^ k) by lia.
  pose proof (Z.div_mod x (2 ^ k) ltac:(lia)). pose proof (Z.mod_pos_bound x _ Power). nia.
Qed.

Lemma masked a b : 0 <= a -> 0 <= Z.land a b <= a.
Proof.
  intros Mask. split; [apply Z.land_nonneg; auto|].
  enough (0 <= a - Z.land a b) by lia. rewrite Z.sub_nocarry_ldiff; [apply Z.ldiff_nonneg; auto|].
  apply Z.bits_inj'. intros place _. rewrite Z.ldiff_spec, Z.land_spec, Z.bits_0.
  destruct (Z.testbit a place), (Z.testbit b place); reflexivity.
Qed.

(** A bitwise cell's result needs no more bits than its operands. *)
Definition bitwise (i j : interval) : option interval :=
  let both := hull i j in
  let power := Z.shiftl 1 (Z.log2_up (Z.max (upper both + 1) (- lower both))) in
  let all := Interval (if 0 <=? lower both then 0 else - power) (power - 1) in
  if inside i all && inside j all then Some all else None.

Lemma within_bitwise kind i j k a b : kind = and \/ kind = or \/ kind = xor ->
  bitwise i j = Some k -> within i a -> within j b -> within k (apply kind a b).
Proof.
  unfold bitwise. cbv zeta. rewrite Z.shiftl_1_l. set (places := Z.log2_up _).
  assert (Places : 0 <= places) by apply Z.log2_up_nonneg. clearbody places.
  intros Kind. destruct (_ && _) eqn:Inside; [|discriminate]. intros [= <-] A B.
  apply andb_prop in Inside as [I J]. apply (within_inside _ _ _ I) in A. apply (within_inside _ _ _ J) in B.
  assert (Top : Z.shiftr (apply kind a b) places = apply kind (Z.shiftr a places) (Z.shiftr b places))
    by (destruct Kind as [-> |[-> | ->]]; [apply Z.shiftr_land|apply Z.shiftr_lor|apply Z.shiftr_lxor]).
  assert (Signs : forall x, within (Interval (if 0 <=? lower (hull i j) then 0 else - 2 ^ places) (2 ^ places - 1)) x
                  <-> Z.shiftr x places = 0 \/ Z.shiftr x places = -1 /\ (0 <=? lower (hull i j)) = false).
  { clear - Places. intros x. destruct (above places x Places) as [-> ->]. unfold within. cbn [lower upper].
    destruct (0 <=? _); lia. }
  apply Signs in A, B. apply Signs. rewrite Top.
  destruct Kind as [-> |[-> | ->]], A as [-> |[-> ?]], B as [-> |[-> ?]]; auto.
Qed.

Definition powers (j : interval) : interval := Interval (Z.shiftl 1 (lower j)) (Z.shiftl 1 (upper j)).

Lemma within_powers j b : 0 <= lower j -> within j b -> within (powers j) (2 ^ b).
Proof. unfold within, powers. cbn [lower upper]. rewrite !Z.shiftl_1_l. split; apply Z.pow_le_mono_r; lia. Qed.

Definition shifted (i j : interval) : interval := hull (quotients (lower j) i) (quotients (upper j) i).

Lemma further a few many : 0 <= few <= many ->
  0 <= a / 2 ^ many <= a / 2 ^ few \/ a / 2 ^ few <= a / 2 ^ many < 0.
Proof.
  intros Order. replace many with (few + (many - few)) by lia.
  rewrite Z.pow_add_r, <- Z.div_div by lia. assert (Power : 0 < 2 ^ (many - few)) by lia.
  revert Power. generalize (a / 2 ^ few) (2 ^ (many - few)). intros x d Power.
  pose proof (Z.div_mod x d ltac:(lia)). pose proof (Z.mod_pos_bound x d Power).
  destruct (Z.le_gt_cases 0 (x / d)); [left|right]; nia.
Qed.

Lemma within_shifted i j a b : 0 <= lower j -> within i a -> within j b -> within (shifted i j) (a / 2 ^ b).
Proof.
  intros Places A [Low High].
  pose proof (within_quotients (lower j) i a Places A). pose proof (within_quotients (upper j) i a ltac:(lia) A).
  pose proof (further a (lower j) b ltac:(lia)). pose proof (further a b (upper j) ltac:(lia)).
  unfold within, shifted in *. cbn [hull lower upper]. lia.
Qed.

Definition bounds (kind : cell) (i j : interval) : option interval :=
  match kind with
  | pos => Some i
  | not => Some (Interval (- upper i - 1) (- lower i - 1))
  | add => Some (plus i j)
  | sub => Some (Interval (lower i - upper j) (upper i - lower j))
  | mul => Some (times i j)
  | sshl => if 0 <=? lower j then Some (times (powers j) i) else None
  | sshr => if 0 <=? lower j then Some (shifted i j) else None
  | and => if 0 <=? lower i then Some (Interval 0 (if 0 <=? lower j then Z.min (upper i) (upper j) else upper i))
           else if 0 <=? lower j then Some (Interval 0 (upper j)) else bitwise i j
  | or | xor => bitwise i j
  | _ => Some (Interval 0 1)
  end.

Lemma within_bounds kind i j k a b : bounds kind i j = Some k -> within i a -> within j b -> within k (apply kind a b).
Proof.
  assert (Flag : forall flag, within (Interval 0 1) (Z.b2z flag)) by (intros []; split; discriminate).
  intros Found A B. destruct kind; cbn [bounds] in Found; try (injection Found as <-; apply Flag);
    try (eapply within_bitwise; eauto; fail); cbn [apply].
  - congruence.
  - injection Found as <-. unfold within, Z.lnot in *. cbn [lower upper]. lia.
  - injection Found as <-. apply within_plus; assumption.
  - injection Found as <-. unfold within in *. cbn [lower upper]. lia.
  - injection Found as <-. apply within_times; assumption.
  - destruct (Z.leb_spec 0 (lower j)); [injection Found as <-|discriminate].
    rewrite Z.shiftl_mul_pow2, Z.mul_comm by (destruct B; lia). apply within_times; [apply within_powers|]; assumption.
  - destruct (Z.leb_spec 0 (lower j)); [injection Found as <-|discriminate].
    rewrite Z.shiftr_div_pow2 by (destruct B; lia). apply within_shifted; assumption.
  - pose proof (masked a b) as Left. pose proof (masked b a) as Right. rewrite Z.land_comm in Right.
    destruct (Z.leb_spec 0 (lower i)), (Z.leb_spec 0 (lower j)); [..|eapply (within_bitwise and); eauto];
      injection Found as <-; unfold within in *; cbn [lower upper]; lia.
Qed.
