# The German Credit case of Teixeira et al., "A Multidimensional Approach to Ethical AI Auditing":
# bias in the labels, five models, mitigation for age and sex, explanations, robustness and cost.
#
#     audit-tui run --spec examples/german-credit-study.yaml
#
# The data is not included. Get german.data from the UCI Machine Learning Repository's "Statlog (German
# Credit Data)" (Hans Hofmann, CC BY 4.0), and put it beside this file or in the current folder, or give
# its path after `run`. docs/reference/papers.md sets the results beside the paper's.
data: german.data

# The file has no header row. The ninth column, "personal status and sex" in the code book, is named sex here.
columns: [account_status, duration, credit_history, purpose, amount, savings, employment, instalment_rate,
  sex, other_debtors, resident_since, property, age, other_plans, housing, num_credits, job, dependants,
  phone, foreign, credit]
label: credit
favourable: 1

protected: ["age:25", sex]
# These groups follow the code book, as the paper's do. Grömping (2019) disputes that coding, so the results
# for sex reproduce the paper and are no evidence about women and men.
group: ["sex:female=A92,A95", "sex:male=A91,A93,A94"]

model: [tree, logistic, forest, svm, mlp]
with: [consistency, mitigation, explanations, robustness, cost]
# The paper mitigates the decision tree alone.
mitigate: tree
# An applicant cannot change these, so attacks and counterfactuals leave them, like age and sex.
fixed: [foreign, credit_history, dependants]
