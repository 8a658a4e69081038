// Which commands may run. Nothing here looks at a secret.
package Admission;

export signs, depends_on_slot, refusal;

import KeyStore  :: *;
import Registers :: *;

function Bool signs(CommandRegister command) =
   command.code == code_sign || command.code == code_sign_with_entropy;

function Bool uses_key(CommandRegister command) =
   signs(command) || command.code == code_public_key || command.code == code_exchange;

// ERASE_KEY does not, so a damaged slot can be erased.
function Bool depends_on_slot(CommandRegister command) = uses_key(command) || command.code == code_load_key;

// Why a command may not run, or outcome_ok.
function Bit#(8) refusal(CommandRegister command, Slot slot, Bool key_is_whole);
   let code = command.code;

   if (code == code_verify || code == code_verify_low_s) return outcome_ok;
   else if (!depends_on_slot(command) && code != code_erase_key) return outcome_unknown_command;
   else if (command.slot >= fromInteger(valueOf(SlotCount))) return outcome_unknown_slot;
   else if (code == code_load_key && slot.loaded) return outcome_slot_in_use;
   else if (code == code_load_key && !key_is_whole) return outcome_key_incomplete;
   else if (uses_key(command) && !slot.loaded) return outcome_slot_empty;
   else if (signs(command) && !slot.may_sign) return outcome_not_permitted;
   else if (code == code_exchange && !slot.may_exchange) return outcome_not_permitted;
   else return outcome_ok;
endfunction

endpackage
