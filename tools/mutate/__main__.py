"""Judge the one mutant MUTANT again, and record nothing."""

import sys

from evidence import Unknown, number_option, option
from tools.mutate import campaign
from tools.mutate.mutant import shuffled
from tools.mutate.targets import groups
from tools.mutate.trial import judge


def rerun(name: str, seed: int) -> bool:
    for group in groups():
        for mutant in shuffled(group.files, group.sites, seed):
            if mutant.id == name:
                print(row := campaign.row_of(group, mutant, judge(mutant, group.plan, afresh=True)))
                return row.settled
    raise Unknown(f"seed {seed} gives no mutant {name} of these sources")


if __name__ == "__main__":
    try:
        sys.exit(not rerun(option("MUTANT"), number_option("MUTATE_SEED", 1)))
    except Unknown as error:
        sys.exit(f"Error: {error}")
