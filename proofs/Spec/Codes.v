(** The codes of the commands and of their outcomes, as in docs/registers.md. Outcome 0 is OK. *)
From Coq Require Import ZArith.
Local Open Scope Z_scope.

Definition WIPE := 0.        Definition LOAD_KEY := 1.      Definition ERASE_KEY := 2.
Definition PUBLIC_KEY := 3.  Definition SIGN := 4.          Definition SIGN_WITH_ENTROPY := 5.
Definition VERIFY := 6.      Definition VERIFY_LOW_S := 7.  Definition EXCHANGE := 8.

Definition NOT_VALID := 1.        Definition BAD_KEY := 2.          Definition BAD_POINT := 3.
Definition BAD_NONCE := 4.        Definition UNKNOWN_COMMAND := 5.  Definition UNKNOWN_SLOT := 6.
Definition SLOT_EMPTY := 7.       Definition SLOT_IN_USE := 8.      Definition NOT_PERMITTED := 9.
Definition KEY_INCOMPLETE := 10.  Definition ABORTED := 11.         Definition FAULT := 12.
