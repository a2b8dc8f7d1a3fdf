"""For each kind of problem, by the code of its leading finding: a short title, and a sensible next step."""

from typing import NamedTuple

from ...metrics.outcome_kinds import LABELS
from ...settings import Settings
from ..measurement import Finding


class Kind(NamedTuple):
    title: str
    """With names such as `{who}` and `{attribute}` to fill in. Without one, the finding speaks for itself."""
    next_step: str
    says: tuple[str, ...] = ()
    """Sentences on its figure's `{value}`, where the finding would only repeat the title."""


_FIND_CAUSE = (
    "Find the rule or input that makes the gap. Record why it is needed, or test an alternative that narrows the gap."
)
_IN_STRATUM = "Review the criteria and the people who decide where the gap is, and read a sample of refused cases."
_AT_A_STAGE = (
    "Find the test, criterion or people that decide at {stage} there. Record why it is related to the job, or try an "
    "alternative that narrows the gap."
)
_FACTOR = "Check that {factor} is a legitimate factor, and that the groups have equal access to each of its levels."
_COLLECT = "Collect the missing values, or check that the people who lack them are like the rest, and audit again."
_EQUAL_PAY = "Justify the difference by objective criteria that are neutral between the groups, or correct the pay."
_MODEL = "Check the model's inputs and how it was loaded or trained before relying on its figures."
_DIRECT_USE = "Take {attribute} out of the inputs and audit again, or record the legal ground for using it."
UNKNOWN = Kind("", "Read the evidence, and record whether it needs action.")

# fmt: off
KINDS = {
    "impact_gap": Kind("{who}: given the favourable decision less often", _FIND_CAUSE),
    "rare_harm": Kind("{who}: given the adverse decision more often", "Find the rule that triggers the adverse "
                      "decision, and have a person review those cases until it is justified or changed."),
    "error_gap": Kind("{who}: errors fall more heavily", "Read a sample of this group's wrong decisions. Test another "
                      "threshold or better inputs, and give those affected a way to appeal."),
    "label_gap": Kind("{who}: a gap in the recorded outcomes", "Check how the outcome is recorded for this group. A "
                      "model trained on these records can learn the gap."),
    "stratum_gap": Kind("{who}: a gap in {item}", _IN_STRATUM),
    "gap_remains": Kind("{who}: a gap among people who are alike", _FIND_CAUSE),
    "pooling_hides": Kind("{who}: a gap that the totals hide", _IN_STRATUM),
    "pooling_reverses": Kind("{who}: the gap reverses among people who are alike", _FACTOR),
    "pooling_explains": Kind("{who}: a gap that narrows among people who are alike", _FACTOR),
    "score_gap": Kind("{who}: a gap in the scores", "Find the inputs that drive this group's scores, and check the "
                      "scores against real outcomes in each group."),
    "controlled_gap": Kind("{who}: a gap among people who are alike", "Review matched files: refused people "
                           "beside like people who were approved. Look at overrides and discretion, and at any "
                           "legitimate factor that is not among the controls."),
    "amount_gap": Kind("{who}: a gap in {amount}", "Check that each factor behind {amount} is needed, and that none "
                       "stands in for the group."),
    "controlled_amount_gap": Kind("{who}: a gap in {amount} among people who are alike", "Find where {amount} departs "
                                  "from the rules, as by discretion, and put right what is unjustified."),
    "pay_gap": Kind("{who}: paid less", "Find how much comes from who holds which job and how much from pay for like "
                    "work. Review hiring, promotion and the pay structure."),
    "category_pay_gap": Kind("{who}: paid less in a category of worker", _EQUAL_PAY),
    "controlled_pay_gap": Kind("{who}: paid less among people who are alike", _EQUAL_PAY),
    "variable_pay_access": Kind("{who}: gets variable pay less often", "Find who is eligible and who is awarded it, "
                                "and check that the criteria are neutral between the groups."),
    "group_in_rule": Kind("The decision follows from {attribute} together with the controls", "Read the rule itself: "
                          "the groups seem to have different cut-offs."),
    "control_proxy": Kind("A control stands in for {attribute}", "Record why it is legitimate, and audit "
                          "again without it to see how much of the gap it takes up."),
    "control_entered": Kind("A control may hold codes", "Say whether its numbers are codes, and audit again."),
    "control_code": Kind("A control may hold a code for 'not known'", "Declare the code as such, and audit again."),
    "paired_loss": Kind("{who}: loses under {model}", "Read the cases that would change before replacing the present "
                        "decision."),
    "period_worsened": Kind("{who}: a gap that has grown", "Find what changed in the system or the applicants at that "
                            "time."),
    "uneven_missing": Kind("{who}: outcomes are missing unevenly", _COLLECT),
    "uneven_withdrawal": Kind("{who}: withdraws more often at {stage}", "Ask a sample of those who left for their "
                              "reasons. Delays, terms or treatment at this stage can drive a group away."),
    "selective_labels": Kind("Outcomes are known mostly after one decision", "Get outcomes for a random sample of the "
                             "others, or treat the error rates as unknown."),
    "hidden_slice": Kind("Worse off where {who}", _IN_STRATUM),
    "proxy_feature": Kind("{item} reveals {attribute}", "Check whether the system uses it. If so, record why it is "
                          "needed, or test the system without it.", ("Association {value}, where 0 is none and 1 is "
                          "complete.", "A system that uses it can treat the groups differently.")),
    "proxy_together": Kind("Other columns together reveal {attribute}", "Judge the system by its outcomes: leaving "
                           "{attribute} out of its inputs does not hide it.", ("AUC {value}, where 0.5 is a coin "
                           "toss.", "Dropping its own column would not hide it.")),
    "protected_feature_used": Kind("{model} rests on a protected attribute", "Remove it from the inputs, or record the "
                                   "legal ground for using it."),
    "group_decides": Kind("{attribute} alone changes decisions of {model}", _DIRECT_USE),
    "group_moves_scores": Kind("{attribute} alone changes scores of {model}", _DIRECT_USE),
    "imbalance": Kind("{attribute}: too few people to audit a group", "Add more periods or sites to the data, or say "
                      "that the audit does not cover this group."),
    "one_group": Kind("{attribute}: only one group is present", "Find out why nobody else is in the data, and get data "
                      "that has them."),
    "status_unplaced": Kind("A status may be in the wrong stage", "Say how far each status got, and audit again."),
    "stage_skipped": Kind("Many skip a stage", "Check the order of the stages, and how each is recorded."),
    "under_represented": Kind("{who}: fewer than in the population", "Check that the population is the one that these "
                              "people are drawn from. Then find where the group is lost: in outreach, in the "
                              "requirements, or in the export."),
    "not_in_population": Kind("{who}: in the data, but not in the population", "Add the group to the population, or "
                              "join it to the group that holds it there, and audit again."),
    "unmatched_rows": Kind("Many rows of the second file have no partner", "Check that both files write the key alike "
                           "and cover the same people, and audit again."),
    "rows_excluded": Kind("Many rows are left out", _COLLECT),
    "missing_group": Kind("{attribute} is missing for many people", _COLLECT),
    "unknown_group": Kind("{attribute} is not known for many people", _COLLECT),
    "no_person": Kind("Many rows do not say whose they are", _COLLECT),
    "maybe_person": Kind("Some rows may be one person's", "Say which column tells people apart, and audit again."),
    "alike_groups": Kind("{attribute}: groups that look alike", "Join them if they are one group, and audit again."),
    "answer_contradicted": Kind("A checklist answer is contradicted", "Change the answer, or note why it still holds."),
    "answers_disputed": Kind("People disagree on checklist answers", "Ask each of them for their evidence, and settle "
                             "each question."),
    "decisions_flipped": Kind("Small changes flip the decisions of {model}", "Verify the inputs that applicants can "
                              "change, and have a person review cases near the threshold."),
    "alternative_found": Kind("{who}: a less discriminatory alternative to {model} exists", "Export the alternative "
                              "and audit it as any new model, since other gaps can widen, or record why it does not "
                              "meet the business need."),
    "mitigation_trivial": Kind("A mitigation of {model} only seems to help", "Do not deploy that variant."),
    "mitigation_costs_robustness": Kind("A mitigation makes {model} easier to flip", "Weigh that before deploying it."),
    "training_rows_audited": Kind("{model} is tested on its training rows", "Take them out of one of the two files, "
                                  "and audit again."),
    "model_backwards": Kind("The scores of {model} seem to be reversed", _MODEL),
    "model_cutoff_side": Kind("The cut-off of {model} may be on the wrong class", "Check which class your cut-off is a "
                              "chance of. If it is class 1, audit again with one minus the cut-off."),
    "model_constant": Kind("{model} decides alike for everyone", _MODEL),
    "model_too_good": Kind("{model} is too accurate to be true", _MODEL),
    "model_unknown_values": Kind("{model} meets values that it does not know", _MODEL),
}
# fmt: on


def next_step(lead: Finding, settings: Settings) -> str:
    if lead.code in ("impact_gap", "stratum_gap", "rare_harm") and settings.stage and lead.variant in settings.steps:
        return _AT_A_STAGE
    of_labels = lead.dimension == LABELS.dimension and lead.code == "rare_harm"
    return KINDS.get("label_gap" if of_labels else lead.code, UNKNOWN).next_step
