(** Sparse integer polynomials. Terms are kept in order, the newest variable first, but no lemma
    depends on that: a lapse could only make the checker say no. *)
From Coq Require Import Bool Lia List ZArith.
Import ListNotations.
Local Open Scope Z_scope.

Definition monomial := list positive.
Definition polynomial := list (monomial * Z).
Definition valuation := positive -> Z.

Definition monomial_value (v : valuation) (m : monomial) : Z := fold_right (fun x z => v x * z) 1 m.

Fixpoint value (v : valuation) (p : polynomial) : Z :=
  match p with
  | [] => 0
  | (m, c) :: p => c * monomial_value v m + value v p
  end.

Fixpoint compare (m m' : monomial) : comparison :=
  match m, m' with
  | [], [] => Eq
  | [], _ => Lt
  | _, [] => Gt
  | x :: m, y :: m' => match (x ?= y)%positive with Eq => compare m m' | other => other end
  end.

Lemma compare_eq m : forall m', compare m m' = Eq -> m = m'.
Proof.
  induction m as [|x m IH]; intros [|y m']; cbn; try easy.
  destruct (Pos.compare_spec x y); try easy. intros E. f_equal; auto.
Qed.

Definition push (m : monomial) (c : Z) (p : polynomial) : polynomial :=
  if c =? 0 then p else (m, c) :: p.

Lemma value_push v m c p : value v (push m c p) = c * monomial_value v m + value v p.
Proof. unfold push. destruct (Z.eqb_spec c 0); subst; reflexivity. Qed.

Definition constant (c : Z) : polynomial := push [] c [].
Definition variable (x : positive) : polynomial := [([x], 1)].

Lemma value_constant v c : value v (constant c) = c.
Proof. unfold constant. rewrite value_push. cbn. lia. Qed.

Lemma value_variable v x : value v (variable x) = v x.
Proof. cbn [value variable monomial_value fold_right]. lia. Qed.

Fixpoint add (p : polynomial) : polynomial -> polynomial :=
  match p with
  | [] => fun q => q
  | (m, c) :: p' =>
      fix add_to q :=
        match q with
        | [] => p
        | (m', c') :: q' =>
            match compare m m' with
            | Gt => (m, c) :: add p' q
            | Lt => (m', c') :: add_to q'
            | Eq => push m (c + c') (add p' q')
            end
        end
  end.

Lemma value_add v p : forall q, value v (add p q) = value v p + value v q.
Proof.
  induction p as [|[m c] p IHp]; [reflexivity|].
  induction q as [|[m' c'] q IHq]; [cbn; lia|].
  cbn [add] in *. destruct (compare m m') eqn:E.
  - apply compare_eq in E as <-. rewrite value_push, IHp. cbn. lia.
  - cbn [value] in *. rewrite IHq. lia.
  - cbn [value]. rewrite IHp. cbn. lia.
Qed.

Definition scale (k : Z) (p : polynomial) : polynomial :=
  fold_right (fun '(m, c) => push m (k * c)) [] p.

Lemma value_scale v k p : value v (scale k p) = k * value v p.
Proof.
  induction p as [|[m c] p IH]; cbn; [lia|]. rewrite value_push. fold (scale k p). lia.
Qed.

Definition sub (p q : polynomial) : polynomial := add p (scale (-1) q).

Lemma value_sub v p q : value v (sub p q) = value v p - value v q.
Proof. unfold sub. rewrite value_add, value_scale. lia. Qed.

Fixpoint insert (x : positive) (m : monomial) : monomial :=
  match m with
  | y :: m' => if (x <? y)%positive then y :: insert x m' else x :: m
  | [] => [x]
  end.

Lemma value_insert v x m : monomial_value v (insert x m) = v x * monomial_value v m.
Proof.
  induction m as [|y m IH]; [reflexivity|]. cbn [insert].
  destruct (x <? y)%positive; [|reflexivity]. unfold monomial_value in *. cbn. rewrite IH. lia.
Qed.

Lemma value_merge v m m' :
  monomial_value v (fold_right insert m' m) = monomial_value v m * monomial_value v m'.
Proof.
  induction m as [|x m IH]; cbn [fold_right].
  - change (monomial_value v []) with 1. lia.
  - rewrite value_insert, IH. unfold monomial_value. cbn. lia.
Qed.

Definition add_product (m : monomial) (c : Z) (q total : polynomial) : polynomial :=
  fold_right (fun '(m', c') => add [(fold_right insert m' m, c * c')]) total q.

Lemma value_add_product v m c q total :
  value v (add_product m c q total) = c * monomial_value v m * value v q + value v total.
Proof.
  unfold add_product. induction q as [|[m' c'] q IH]; cbn [fold_right value]; [lia|].
  rewrite value_add, IH. cbn [value]. rewrite value_merge. lia.
Qed.

Definition mul (p q : polynomial) : polynomial :=
  fold_right (fun '(m, c) => add_product m c q) [] p.

Lemma value_mul v p q : value v (mul p q) = value v p * value v q.
Proof.
  unfold mul. induction p as [|[m c] p IH]; cbn [fold_right value]; [lia|].
  rewrite value_add_product, IH. lia.
Qed.

#[export] Hint Rewrite value_constant value_variable value_add value_scale value_sub value_mul
  : polynomial.

Fixpoint same (p q : polynomial) : bool :=
  match p, q with
  | [], [] => true
  | (m, c) :: p, (m', c') :: q =>
      match compare m m' with Eq => if c =? c' then same p q else false | _ => false end
  | _, _ => false
  end.

Lemma same_eq p : forall q, same p q = true -> p = q.
Proof.
  induction p as [|[m c] p IH]; intros [|[m' c'] q]; cbn; try easy.
  destruct (compare m m') eqn:E; try easy. apply compare_eq in E as <-.
  destruct (Z.eqb_spec c c') as [<-|]; try easy. intros H. f_equal. auto.
Qed.

Fixpoint coefficient (m : monomial) (p : polynomial) : Z :=
  match p with
  | [] => 0
  | (m', c) :: p => match compare m m' with Eq => c | Gt => 0 | Lt => coefficient m p end
  end.

(** [p / 2^k], if every coefficient allows it. *)
Fixpoint divide (k : Z) (p : polynomial) : option polynomial :=
  match p with
  | [] => Some []
  | (m, c) :: p =>
      let c' := Z.shiftr c k in
      if Z.shiftl c' k =? c then option_map (cons (m, c')) (divide k p) else None
  end.

Lemma value_divide v k p : 0 <= k -> forall q, divide k p = Some q -> value v p = value v q * 2 ^ k.
Proof.
  intros Hk. induction p as [|[m c] p IH]; cbn [divide]; intros q H.
  - injection H as <-. reflexivity.
  - destruct (Z.eqb_spec (Z.shiftl (Z.shiftr c k) k) c) as [E|]; [|easy].
    destruct (divide k p) as [q'|]; [|easy]. injection H as <-.
    rewrite Z.shiftl_mul_pow2 in E by easy. cbn [value]. rewrite (IH q' eq_refl).
    rewrite <- E at 1. ring.
Qed.

Definition all_multiples (modulus : Z) (p : polynomial) : bool :=
  forallb (fun '(_, c) => c mod modulus =? 0) p.

Lemma value_all_multiples v modulus p :
  modulus <> 0 -> all_multiples modulus p = true -> (modulus | value v p).
Proof.
  intros Hm. induction p as [|[m c] p IH]; cbn; [intros _; apply Z.divide_0_r|].
  rewrite andb_true_iff, Z.eqb_eq, Z.mod_divide by easy. intros [Hc Hp].
  auto using Z.divide_add_r, Z.divide_mul_l.
Qed.

Definition agree (limit : positive) (v v' : valuation) : Prop :=
  forall x, (x < limit)%positive -> v' x = v x.

Definition mentions_only (limit : positive) (p : polynomial) : bool :=
  forallb (fun '(m, _) => forallb (fun x => (x <? limit)%positive) m) p.

Lemma value_agree limit v v' p :
  agree limit v v' -> mentions_only limit p = true -> value v' p = value v p.
Proof.
  intros A. induction p as [|[m c] p IH]; [reflexivity|]. cbn.
  rewrite andb_true_iff. intros [Hm Hp]. rewrite IH by easy. do 2 f_equal.
  induction m as [|x m IHm]; [reflexivity|]. cbn in *.
  apply andb_true_iff in Hm as [Hx%Pos.ltb_lt Hm]. f_equal; auto.
Qed.
