(** Division steps in radix four on whole numbers, and what they keep. *)
From Coq Require Import Bool Lia ZArith Znumtheory.
Local Open Scope Z_scope.
Ltac Zify.zify_post_hook ::= Z.div_mod_to_equations.

Record numbers := Numbers { f : Z; g : Z; d : Z; e : Z }.
Record state := State { delta : Z; held :> numbers }.

(** For an odd f, the c from -1 to 2 that makes g + c f a multiple of four. *)
Definition factor (f g : Z) : Z := (1 - g * f) mod 4 - 1.

(** For an odd m, the k from 0 to 7 that makes sum + k m a multiple of eight. *)
Definition correction (m sum : Z) : Z := (- sum * m) mod 8.

Definition swaps (c delta : Z) : bool := if c =? 0 then false else if c =? 2 then -1 <=? delta else 0 <=? delta.

Definition next_delta (c delta : Z) : Z := if swaps c delta then if c =? 2 then -1 - delta else 1 - delta else delta + 2.

Definition divstep (m : Z) (s : state) : state :=
  let c := factor (f s) (g s) in
  let sum := e s + c * d s in
  let taken old new := if swaps c (delta s) then if c =? 2 then new / 2 else new else old in
  State (next_delta c (delta s))
        (Numbers (taken (f s) (g s)) ((g s + c * f s) / 4) (taken (d s) (e s)) ((sum + correction m sum * m) / 4)).

Definition divsteps (m : Z) (count : nat) : state -> state := Nat.iter count (divstep m).

Definition first_state (m x : Z) : state := State (-1) (Numbers m (2 * x) 0 2).

Lemma divsteps_S m count s : divsteps m (S count) s = divstep m (divsteps m count s).
Proof. reflexivity. Qed.

Lemma divsteps_add m later first s : divsteps m (later + first) s = divsteps m later (divsteps m first s).
Proof. induction later; [easy|]. cbn [Nat.add]. now rewrite !divsteps_S, IHlater. Qed.

Lemma finished m count (s : state) :
  g s = 0 -> let t := divsteps m count s in g t = 0 /\ f t = f s /\ d t = d s.
Proof.
  intros H. induction count as [|count (G & F & D)]; [easy|]. cbv zeta. rewrite divsteps_S.
  unfold divstep. now rewrite G.
Qed.

Lemma delta_grows m x count : Z.abs (delta (divsteps m count (first_state m x))) <= 2 * Z.of_nat count + 1.
Proof.
  induction count; [easy|]. rewrite divsteps_S. cbn [divstep delta]. unfold next_delta.
  generalize (factor (f (divsteps m count (first_state m x))) (g (divsteps m count (first_state m x)))). intros c.
  destruct (swaps c _), (c =? 2); lia.
Qed.

Lemma factor_cases f g : let c := factor f g in c = -1 \/ c = 0 \/ c = 1 \/ c = 2.
Proof. unfold factor. generalize (g * f). lia. Qed.

Lemma factor_divides f g : f mod 2 = 1 -> (g + factor f g * f) mod 4 = 0.
Proof.
  intros Odd. pose proof (factor_cases f g) as Cases. cbv zeta in Cases.
  assert (E : factor f g = (1 - g * (f mod 4)) mod 4 - 1).
  { unfold factor. now rewrite <- (Zminus_mod_idemp_r 1 (g * (f mod 4))), Zmult_mod_idemp_r, Zminus_mod_idemp_r. }
  assert (f mod 4 = 1 \/ f mod 4 = 3) as [F|F] by lia; rewrite F in E;
    destruct Cases as [C|[C|[C|C]]]; rewrite C in *; lia.
Qed.

Lemma correction_divides m sum : m mod 2 = 1 -> (sum + correction m sum * m) mod 8 = 0.
Proof.
  intros Odd. unfold correction.
  rewrite <- (Zmult_mod_idemp_r m (- sum)), <- Zplus_mod_idemp_r, <- (Zmult_mod_idemp_r m), Zplus_mod_idemp_r.
  assert (m mod 8 = 1 \/ m mod 8 = 3 \/ m mod 8 = 5 \/ m mod 8 = 7) as [-> |[-> |[-> | ->]]] by lia; lia.
Qed.

Definition regular (s : numbers) : Prop := f s mod 2 = 1 /\ e s mod 2 = 0.

(** A step from [s] to [t], without the divisions. *)
Inductive stepped (m : Z) (s t : state) : Prop :=
  Stepped c k : 4 * g t = g s + c * f s -> 4 * e t = e s + c * d s + k * m -> regular t ->
    delta t = delta s + 2 /\ f t = f s /\ d t = d s /\ (c = 0 \/ (c = 1 \/ c = -1) /\ delta s < 0 \/ c = 2 /\ delta s < -1)
    \/ delta t = 1 - delta s /\ f t = g s /\ d t = e s /\ (c = 1 \/ c = -1) /\ 0 <= delta s
    \/ delta t = -1 - delta s /\ 2 * f t = g s /\ 2 * d t = e s /\ c = 2 /\ -1 <= delta s ->
    stepped m s t.

Lemma divstep_steps m (s : state) : m mod 2 = 1 -> regular s -> stepped m s (divstep m s).
Proof.
  intros Odd [F E]. unfold divstep, next_delta, swaps. pose proof (factor_divides (f s) (g s) F) as G.
  pose proof (factor_cases (f s) (g s)) as Cases. revert G Cases. generalize (factor (f s) (g s)). intros c G Cases.
  pose proof (correction_divides m (e s + c * d s) Odd) as K. revert K. generalize (correction m (e s + c * d s)).
  intros k K. apply (Stepped _ _ _ c k); unfold regular; cbn [delta held f g d e]; revert K; generalize (k * m); intros km K.
  all: destruct Cases as [-> |[-> |[-> | ->]]]; cbn [Z.eqb Pos.eqb];
    try match goal with |- context [?a <=? ?b] => destruct (Z.leb_spec a b) end; lia.
Qed.

Lemma odd_divides_half q y : q mod 2 = 1 -> (q | 2 * y) -> (q | y).
Proof.
  intros Odd [k E]. exists (y - q / 2 * k). assert (Q : q = 2 * (q / 2) + 1) by lia.
  rewrite Z.mul_sub_distr_r, <- Z.mul_assoc, <- E. rewrite Q at 1. ring.
Qed.

Section Inverse.
  Context (m x : Z) (m_odd : m mod 2 = 1).

  Definition invariant (s : state) : Prop :=
    regular s /\ (m | f s - d s * x) /\ (m | g s - e s * x)
    /\ forall q, (q | f s) -> (q | g s) -> (q | m) /\ (q | 2 * x).

  Lemma divstep_keeps s : invariant s -> invariant (divstep m s).
  Proof.
    intros (Regular & [i Ei] & [j Ej] & Common). destruct (divstep_steps m s m_odd Regular) as [c k G E Regular' Kind].
    set (t := divstep m s) in *. clearbody t. split; [exact Regular'|]. clear Regular Regular'. split; [|split].
    - destruct Kind as [(_ & -> & -> & _)|[(_ & -> & -> & _)|(_ & F & D & _)]]; [now exists i|now exists j|].
      apply (odd_divides_half _ _ m_odd). exists j. rewrite <- Ej, <- F, <- D. ring.
    - do 2 apply (odd_divides_half _ _ m_odd). exists (j + c * i - k * x).
      transitivity (4 * g t - 4 * e t * x); [ring|]. rewrite G, E.
      transitivity (j * m + c * (i * m) - k * x * m); [rewrite <- Ei, <- Ej|]; ring.
    - intros q [a A] [b B]. clear - Common G Kind A B m_odd. rewrite B in G.
      destruct Kind as [(_ & F & _)|[(_ & F & _ & C & _)|(_ & F & _ & -> & _)]]; rewrite A in F; apply Common.
      + now exists a.
      + exists (4 * b - c * a). rewrite <- F in G. lia.
      + exists (c * (4 * b - a)). destruct C as [-> | ->]; lia.
      + now exists a.
      + exists (2 * b - a). lia.
      + exists (2 * a). lia.
  Qed.

  Lemma divsteps_keep count : invariant (divsteps m count (first_state m x)).
  Proof.
    induction count; [|now apply divstep_keeps]. unfold invariant, regular.
    cbn [divsteps Nat.iter nat_rect first_state held f g d e]. repeat split; try easy; [exists 1|exists 0]; lia.
  Qed.

  (** Once g is zero, f is 1 or -1, and f d is the inverse. *)
  Theorem divsteps_invert count : prime m -> 0 < x < m ->
    let s := divsteps m count (first_state m x) in
    g s = 0 -> (f s = 1 \/ f s = -1) /\ x * (f s * d s) mod m = 1.
  Proof.
    intros Prime Hx s Zero. destruct (divsteps_keep count : invariant s) as ([Odd _] & [i Ei] & _ & Common).
    destruct (Common (f s)) as [Hm Hdivides]; [apply Z.divide_refl|rewrite Zero; apply Z.divide_0_r|].
    apply (odd_divides_half _ _ Odd) in Hdivides. clear Odd.
    assert (Unit : f s = 1 \/ f s = -1).
    { apply Zdivide_1. now apply (rel_prime_le_prime x m Prime ltac:(lia)). }
    split; [easy|]. symmetry. apply Z.mod_unique_pos with (- i * f s); [lia|].
    destruct Unit as [U|U]; rewrite U in *; lia.
  Qed.
End Inverse.
