"""Suggested controls, prices and pay."""

from audit_core.counting import control_suggestions as suggest
from audit_core.counting.kind_suggestions import suggested_kind
from audit_core.counting.profile import ColumnProfile, profile
from audit_core.counting.suggestions import ranked_for
from audit_core.readers import open_table
from audit_core.settings import Settings
from audit_core.settings.kinds import LENDING, PAY
from support import public


def numbers(names):
    return [ColumnProfile(name, "number", 90, 0, 100, True, ("2", "3")) for name in names.split()]


def test_a_lender_is_offered_only_what_was_known_before_the_decision():
    factors, prices = "ApplicantCreditScore fico cltv debt_to_income income loan_amount", "int_rate APR origination_fee"
    others = "loan_id income_ref age female_income approved_amount default_amount grade purchase_price jobless_rate"
    columns = numbers(f"{others} {prices} fee_amount {factors}")
    columns.append(numbers("income_low")[0]._replace(part_of=("income_low", "income_high")))
    assert suggest.controls(columns, LENDING) == factors.split()
    assert suggest.prices(columns) == [*prices.split(), "fee_amount"]


def test_pay_is_told_from_its_grade_its_total_and_its_variable_part():
    columns = numbers("employee_id pay_grade total_pay bonus_pay bonus_pct base_salary weekly_hours tenure income")
    assert suggest.basic_pay(columns) == ["base_salary", "total_pay"]
    assert suggest.variable_pay(columns) == ["bonus_pay"]
    assert suggest.controls(columns, PAY) == ["pay_grade", "weekly_hours", "tenure"]


def test_a_wage_survey_is_about_pay_although_a_region_has_two_values():
    with open_table(Settings(data=(str(public("cps1985.csv")),))) as table:
        columns = profile(table)
    assert suggested_kind(columns) is PAY
    assert suggest.controls(columns, PAY) == ["education", "experience"]


def test_a_mortgage_register_with_its_words_among_numbers(saved):
    """Synthetic, with the public register's names and codes."""
    rows = (
        f"{1 + at % 3},{1 + at % 8},{50 + at / 7 if at % 9 else 'Exempt'},{3 + at / 99 if at % 5 else 'NA'},{at % 2}\n"
        for at in range(200)
    )
    header = "applicant_credit_score_type,action_taken,loan_to_value_ratio,interest_rate,lien_status\n"
    with open_table(Settings().updated({"data": str(saved(header + "".join(rows)))})) as table:
        columns = profile(table)
    assert ranked_for("prediction", columns)[0].name == "action_taken"
    assert (suggest.controls(columns, LENDING), suggest.prices(columns)) == (["loan_to_value_ratio"], ["interest_rate"])
