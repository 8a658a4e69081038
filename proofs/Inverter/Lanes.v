(** Lanes that each run a step behind the one below together make division steps on whole numbers.

    What a lane and those above it hold is the lane's own bits, under what the lanes above will
    hold once they have obeyed the order that is on its way to them. *)
From Coq Require Import Lia List ZArith.
From K1 Require Import Inverter.Divsteps Spec.StraightLine.
Import ListNotations.
Local Open Scope Z_scope.

Record order := Order {
  c0 : Z; c1 : Z; k0 : Z; k1 : Z; k2 : Z; swap : Z; g_carry : Z; e_carry : Z; m_carry : Z; f_spill : Z; d_spill : Z }.

Definition k (o : order) : Z := k0 o + 2 * k1 o + 4 * k2 o.

Definition bit (z : Z) : Prop := 0 <= z < 2.

Definition bits (o : order) : Prop :=
  bit (c0 o) /\ bit (c1 o) /\ bit (k0 o) /\ bit (k1 o) /\ bit (k2 o) /\ bit (swap o)
  /\ bit (g_carry o) /\ bit (e_carry o) /\ bit (m_carry o) /\ bit (f_spill o) /\ bit (d_spill o).

Definition fits (l : numbers) : Prop :=
  0 <= f l < 2 ^ 39 /\ 0 <= g l < 2 ^ 37 /\ 0 <= d l < 2 ^ 39 /\ 0 <= e l < 2 ^ 37.

(** What the order adds for [x]. [ones] is the complement of zero, and [doubled] stands for 2 x. *)
Definition term (o : order) (ones x doubled : Z) : Z :=
  if c0 o =? 0 then if c1 o =? 0 then 0 else doubled else if c1 o =? 0 then x else ones - x.

Definition taken (o : order) (old new half : Z) : Z := if swap o =? 0 then old else if c0 o =? 0 then half else new.

(** f and d after a step, and g and e before their division. *)
Definition sums (o : order) (multiple : Z) (s : numbers) : numbers :=
  Numbers (taken o (f s) (g s) (g s / 2)) (g s + term o (-1) (f s) (2 * f s + f_spill o) + g_carry o)
          (taken o (d s) (e s) (e s / 2))
          (e s + term o (-1) (d s) (2 * d s + d_spill o) + e_carry o + multiple + m_carry o).

Definition quarter (s : numbers) : numbers := Numbers (f s) (g s / 4) (d s) (e s / 4).

Definition under (l above : numbers) : numbers :=
  Numbers (f l + 2 ^ 39 * f above) (g l + 2 ^ 37 * g above) (d l + 2 ^ 39 * d above) (e l + 2 ^ 37 * e above).

(** What the top lane holds. *)
Definition extended (l : numbers) : numbers :=
  Numbers (signed 39 (f l)) (signed 37 (g l)) (signed 39 (d l)) (signed 37 (e l)).

(** What a lane gives in a cycle: its bits of the sums, and what it adds to the order on its way up. *)
Record outcome := Outcome { summed :> numbers; g_out : Z; e_out : Z; m_out : Z; f_out : Z; d_out : Z }.

Definition handed (o : order) (r : outcome) : order :=
  Order (c0 o) (c1 o) (k0 o) (k1 o) (k2 o) (swap o) (g_out r) (e_out r) (m_out r) (f_out r) (d_out r).

(** A lane's work on f and g, or on d and e. *)
Definition pair_step (o : order) (x y top spill added x' sum carried spilled : Z) : Prop :=
  let wide := y + 2 ^ 37 * top in
  x' = taken o x (wide mod 2 ^ 39) (wide / 2) /\ spilled = x / 2 ^ 38
  /\ sum + 2 ^ 39 * carried = wide mod 2 ^ 39 + term o (2 ^ 39 - 1) x (spill + 2 * (x mod 2 ^ 38)) + added.

Definition lane_step (o : order) (multiple : Z) (l : numbers) (g_top e_top : Z) (r : outcome) : Prop :=
  fits (quarter r) /\ bits (handed o r)
  /\ pair_step o (f l) (g l) g_top (f_spill o) (g_carry o) (f r) (g r) (g_out r) (f_out r)
  /\ pair_step o (d l) (e l) e_top (d_spill o) (e_carry o + multiple + m_carry o) (d r) (e r) (e_out r + m_out r) (d_out r).

Lemma lower_pair o x y x_above y_above spill added x' sum carried spilled : 0 <= y < 2 ^ 37 ->
  pair_step o x y (y_above mod 8) spill added x' sum carried spilled ->
  let whole_x := x + 2 ^ 39 * x_above in let whole_y := y + 2 ^ 37 * y_above in
  taken o whole_x whole_y (whole_y / 2) = x' + 2 ^ 39 * taken o x_above (y_above / 4) (y_above / 4 / 2)
  /\ whole_y + term o (-1) whole_x (2 * whole_x + spill) + added
     = sum + 2 ^ 39 * (y_above / 4 + term o (-1) x_above (2 * x_above + spilled) + carried).
Proof.
  intros Y (-> & -> & Sum). cbv zeta. unfold taken, term in *.
  replace ((y + 2 ^ 37 * (y_above mod 8)) mod 2 ^ 39) with (y + 2 ^ 37 * (y_above mod 4)) in * by (clear - Y; lia).
  split; [clear Sum; destruct (swap o =? 0)|destruct (c1 o =? 0)]; destruct (c0 o =? 0); lia.
Qed.

(** The lanes now hold [after], which is [s] divided, and the lowest hands down its lowest bits. *)
Definition quarters (s after : numbers) (r : outcome) : Prop :=
  after = quarter s /\ g r mod 8 = g s mod 8 /\ e r mod 8 = e s mod 8.

Lemma lower_lane o multiple l above r : fits l -> lane_step o (multiple mod 2 ^ 39) l (g above mod 8) (e above mod 8) r ->
  quarters (sums o multiple (under l above)) (under (quarter r) (sums (handed o r) (multiple / 2 ^ 39) (quarter above))) r.
Proof.
  intros (_ & G & _ & E) (_ & _ & First & Second).
  apply (lower_pair _ _ _ (f above) _ _ _ _ _ _ _ G) in First as [F Gs].
  apply (lower_pair _ _ _ (d above) _ _ _ _ _ _ _ E) in Second as [D Es]. clear G E.
  cbv [quarters sums under quarter]. change (taken (handed o r)) with (taken o). change (term (handed o r)) with (term o).
  cbn [f g d e handed g_carry e_carry m_carry f_spill d_spill]. rewrite F, D, Gs. clear F D Gs.
  split; [f_equal|split]; revert Es; repeat (let x := fresh in set (x := term _ _ _ _); clearbody x); lia.
Qed.

(** No step takes the top lane out of this range. *)
Definition small (s : numbers) : Prop :=
  - 2 ^ 36 <= f s < 2 ^ 36 /\ - 2 ^ 36 <= g s < 2 ^ 36 /\ - 2 ^ 26 <= d s < 2 ^ 26 /\ - 2 ^ 26 <= e s < 2 ^ 26.

Lemma stays_small o multiple s : bits o -> 0 <= multiple < 2 ^ 25 -> small s -> small (quarter (sums o multiple s)).
Proof.
  intros (_ & _ & _ & _ & _ & _ & Bits). revert Bits. cbv [bit small quarter sums taken term]. cbn [f g d e].
  destruct (swap o =? 0), (c0 o =? 0), (c1 o =? 0); lia.
Qed.

(** Two's complement numbers of one width that differ by a multiple of its range are equal. *)
Lemma signed_39 x y : - 2 ^ 38 <= y < 2 ^ 38 -> (x - y) mod 2 ^ 39 = 0 -> signed 39 x = y.
Proof. unfold signed. change (39 - 1) with 38. lia. Qed.

Lemma signed_37 x y : - 2 ^ 36 <= y < 2 ^ 36 -> (x - y) mod 2 ^ 37 = 0 -> signed 37 x = y.
Proof. unfold signed. change (37 - 1) with 36. lia. Qed.

Lemma small_is_extended l above : small (under l above) -> extended l = under l above.
Proof. intros (F & G & D & E). unfold extended, under in *. cbn [f g d e] in *. f_equal; apply signed_39 || apply signed_37; lia. Qed.

Definition sign_bits (x : Z) : Z := if x / 2 ^ 36 =? 0 then 0 else 7.

Ltac each_sign := lazymatch goal with |- context [?x =? 0] => destruct (Z.eqb_spec x 0) end.

Lemma signs_above l : fits l -> exists above,
  extended l = under l above /\ sign_bits (g l) = g above mod 8 /\ sign_bits (e l) = e above mod 8.
Proof.
  intros (F & G & D & E). exists (Numbers (- (f l / 2 ^ 38)) (- (g l / 2 ^ 36)) (- (d l / 2 ^ 38)) (- (e l / 2 ^ 36))).
  cbv [extended under signed sign_bits]. cbn [f g d e]. change (39 - 1) with 38. change (37 - 1) with 36.
  split; [f_equal; [clear - F|clear - G|clear - D|clear - E]|split; [clear - G|clear - E]; each_sign]; lia.
Qed.

Lemma top_lane o multiple l r : fits l -> small (quarter (sums o multiple (extended l))) ->
  lane_step o (multiple mod 2 ^ 39) l (sign_bits (g l)) (sign_bits (e l)) r ->
  quarters (sums o multiple (extended l)) (extended (quarter r)) r.
Proof.
  intros Fits. destruct (signs_above l Fits) as (above & -> & -> & ->). intros Small [E Lowest]%(lower_lane _ _ _ _ _ Fits).
  split; [|exact Lowest]. rewrite <- E in Small |- *. now apply small_is_extended.
Qed.

(** Each lane but the top one, from the lowest, with the order that it has handed up. *)
Definition stack : Type := list (numbers * order).

Definition sound (lower : stack) (top : numbers) : Prop :=
  Forall (fun '(l, o) => fits l /\ bits o) lower /\ fits top /\ small (extended top).

(** No swap is on its way to the first so many lanes above the lowest. *)
Definition quiet (count : nat) (lower : stack) : Prop := Forall (fun '(_, o) => swap o = 0) (firstn count lower).

Section Stack.
  Context (m : Z).

  (** The lowest bit of the lanes has the weight [unit]. *)
  Fixpoint value (unit : Z) (lower : stack) (top : numbers) : numbers :=
    match lower with
    | [] => extended top
    | (l, o) :: rest => under l (sums o (k o * m / (unit * 2 ^ 39)) (value (unit * 2 ^ 39) rest top))
    end.

  (** One cycle of the lanes, the lowest of which obeys [o] and gives [r]. *)
  Inductive cycle (unit : Z) (o : order) (top : numbers) (r : outcome) : stack -> stack -> numbers -> Prop :=
  | Top : 0 <= m < unit * 2 ^ 22 -> lane_step o (k o * m / unit mod 2 ^ 39) top (sign_bits (g top)) (sign_bits (e top)) r ->
      cycle unit o top r [] [] (quarter r)
  | Lower l up above rest rest' top' : cycle (unit * 2 ^ 39) up top above rest rest' top' ->
      lane_step o (k o * m / unit mod 2 ^ 39) l (g above mod 8) (e above mod 8) r ->
      cycle unit o top r ((l, up) :: rest) ((quarter r, handed o r) :: rest') top'.

  Theorem cycle_correct unit o top r lower lower' top' : cycle unit o top r lower lower' top' ->
    0 < unit -> bits o -> sound lower top ->
    sound lower' top' /\ quarters (sums o (k o * m / unit) (value unit lower top)) (value unit lower' top') r.
  Proof.
    induction 1 as [unit o top r Hm Step|unit o top r l up above rest rest' top' _ IH Step]; intros Unit Bits (All & Fits & Small).
    - apply (stays_small o (k o * m / unit)) in Small; [|exact Bits|].
      2:{ assert (0 <= k o < 8) as K by (unfold k, bits, bit in *; lia). clear - K Hm Unit.
          split; [apply Z.div_pos|apply Z.div_lt_upper_bound]; nia. }
      pose proof (top_lane _ _ _ _ Fits Small Step) as Quarters. split; [|exact Quarters].
      split; [constructor|]. split; [apply Step|]. now rewrite (proj1 Quarters).
    - apply Forall_cons_iff in All as [[FitsL BitsUp] All].
      destruct IH as ((All' & Top') & Value & G & E); [clear - Unit; lia|assumption|easy|].
      split; [split; [constructor; [split; apply Step|assumption]|assumption]|].
      cbn [value]. rewrite Value. change (k (handed o r)) with (k o). rewrite <- (Z.div_div (k o * m)) by (clear - Unit; lia).
      apply lower_lane; [assumption|]. now rewrite <- G, <- E.
  Qed.

  Lemma swaps_move_up unit o top r lower lower' top' : cycle unit o top r lower lower' top' ->
    length lower' = length lower /\ forall count, swap o = 0 -> quiet count lower -> quiet (S count) lower'.
  Proof.
    induction 1 as [|? ? ? ? ? ? ? ? ? ? _ [Length IH] _]; [repeat constructor|]. split; [cbn [length]; now rewrite Length|].
    intros [|count] Swap Quiet; (constructor; [exact Swap|]); [constructor|].
    apply Forall_cons_iff in Quiet as []. now apply IH.
  Qed.

  Lemma quiet_value lower top : forall unit count, (length lower <= count)%nat -> quiet count lower ->
    d (value unit lower top) = fold_right (fun '(l, _) above => d l + 2 ^ 39 * above) (signed 39 (d top)) lower.
  Proof.
    induction lower as [|[l o] rest IH]; [easy|]. intros unit [|count] Length Quiet; [easy|].
    apply Forall_cons_iff in Quiet as [Swap Quiet]. cbn [value under sums d fold_right]. unfold taken.
    now rewrite Swap, (IH _ count) by (assumption || now apply le_S_n).
  Qed.
End Stack.

(** The order that the lowest lane gives itself. A subtraction adds the complement, and one more. *)
Definition first_order (c k delta : Z) : order :=
  let subtracts := if c mod 2 =? 0 then 0 else c / 2 mod 2 in
  Order (c mod 2) (c / 2 mod 2) (k mod 2) (k / 2 mod 2) (k / 4 mod 2) (Z.b2z (swaps c delta)) subtracts subtracts 0 0 0.

Definition order_for (m : Z) (s : state) : order :=
  let c := factor (f s) (g s) in first_order c (correction m (e s + c * d s)) (delta s).

Ltac each_known_choice :=
  repeat match goal with |- context [?x =? ?y] =>
    assert_fails (idtac; match x with context [?v] => is_var v end);
    let b := eval vm_compute in (x =? y) in change (x =? y) with b end; cbv iota.

Lemma first_order_bits c k delta : bits (first_order c k delta).
Proof.
  cbv [bits bit first_order c0 c1 k0 k1 k2 swap g_carry e_carry m_carry f_spill d_spill].
  repeat split; try destruct (swaps _ _); try destruct (_ =? 0); cbn [Z.b2z]; lia.
Qed.

Lemma first_order_steps m s : held (divstep m s) = quarter (sums (order_for m s) (k (order_for m s) * m) s).
Proof.
  unfold divstep, order_for. pose proof (factor_cases (f s) (g s)) as Cases. revert Cases.
  generalize (factor (f s) (g s)). intros c Cases. cbv zeta in *. set (times := correction _ _).
  replace (k _) with times by (assert (0 <= times < 8) by (now apply Z.mod_pos_bound); unfold k; cbn [k0 k1 k2 first_order]; lia).
  generalize (times * m). intros multiple. cbv [quarter sums taken term first_order]. cbn [held f g d e c0 c1 swap g_carry e_carry m_carry f_spill d_spill].
  destruct Cases as [-> |[-> |[-> | ->]]]; [| replace (swaps 0 _) with false by reflexivity| |]; try destruct (swaps _ _);
    each_known_choice; f_equal; lia.
Qed.
