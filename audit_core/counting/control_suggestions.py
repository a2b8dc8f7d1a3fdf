"""The prices, pay and legitimate factors that a table seems to hold. The user confirms each."""

from collections.abc import Sequence

from ..settings.kinds import LENDING, PAY, AuditKind
from .names import describes_a_figure, ground_of, has_word, names_a_record, names_someone, words_of
from .profile import ColumnProfile
from .suggestions import AMOUNTS_OF_PAY, MOST_CATEGORIES

_OF_CREDIT = (
    "fico* vantage* creditscore* bureauscore cscore credithistory ltv cltv loantovalue* dti debt* pti "
    "income loanamount* loanamnt loanamt loansize creditamount amount term"
)
_OF_WORK = (
    "educ* degree qualification* schooling experience exper tenure seniority yearsofservice lengthofservice "
    "grade joblevel level hours fte"
)
_AFTER_THE_DECISION = (
    "default* delinq* repaid repay* paid recover* loss charge* funded approved granted offered disbursed "
    "decision outcome denial refusal reason pred*"
)
_PRICES = "apr fee fees price premium spread markup interestrate intrate noterate loanrate mortgagerate discountpoints"
_NO_PRICES = "purchase sale house home property late income"
_VARIABLE_PAY = "bonus* commission* incentive* overtime variable allowance* tips"
_ABOUT_PAY = "grade band level scale step id code year date hours pct percent* ratio rank eligib*"


def _words(column: ColumnProfile) -> list[str]:
    """With each run of two or three as one, so that `applicant_credit_score` has `creditscore`."""
    *words, whole = words_of(column.name)
    return [*words, whole, *("".join(words[at : at + size]) for size in (2, 3) for at in range(len(words)))]


def _is_amount(column: ColumnProfile) -> bool:
    return column.is_quantity and not column.part_of and not names_a_record(column.name)


def _names_a_price(column: ColumnProfile) -> bool:
    is_named = has_word(_words(column), _PRICES) or words_of(column.name)[-1] in ("rate", "interest")
    return is_named and not has_word(_words(column), _NO_PRICES)


def prices(columns: Sequence[ColumnProfile]) -> list[str]:
    return [each.name for each in columns if _is_amount(each) and _names_a_price(each)]


def _amounts_paid(columns: Sequence[ColumnProfile], known: str) -> list[str]:
    amounts = (each for each in columns if _is_amount(each) and not has_word(_words(each), _ABOUT_PAY))
    return [each.name for each in amounts if has_word(_words(each), known)]


def variable_pay(columns: Sequence[ColumnProfile]) -> list[str]:
    return _amounts_paid(columns, _VARIABLE_PAY)


def basic_pay(columns: Sequence[ColumnProfile]) -> list[str]:
    """The likeliest first. A total is last, as variable pay would be added to it again."""
    variable = variable_pay(columns)
    found = (name for name in _amounts_paid(columns, f"{AMOUNTS_OF_PAY} hourlyrate") if name not in variable)
    return sorted(found, key=lambda name: has_word(words_of(name), "total previous prior starting"))


def controls(columns: Sequence[ColumnProfile], kind: AuditKind) -> list[str]:
    """A lender's own grade is part of its decision, and a worker's income is the pay."""
    known = _OF_CREDIT if kind is LENDING else _OF_WORK if kind is PAY else f"{_OF_CREDIT} {_OF_WORK}"
    paid = {*basic_pay(columns), *variable_pay(columns)} if kind is PAY else ()

    def is_legitimate(column: ColumnProfile) -> bool:
        name, words = column.name, _words(column)
        usable = column.distinct > 1 and (column.kind == "number" or column.distinct <= MOST_CATEGORIES)
        says_who = names_someone(name) or names_a_record(name) or ground_of(name, column.examples) or column.part_of
        follows = has_word(words, _AFTER_THE_DECISION) or _names_a_price(column) or name in paid
        return usable and not (says_who or follows or describes_a_figure(name))

    return [each.name for each in columns if has_word(_words(each), known) and is_legitimate(each)]
