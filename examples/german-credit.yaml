# Bias in the labels of German Credit (Hans Hofmann, CC BY 4.0).
# Get german.data from https://archive.ics.uci.edu/dataset/144 and, in its folder, run:
#   audit-tui run --spec PATH/TO/german-credit.yaml
data: german.data
columns: >-
  account_status, duration, credit_history, purpose, amount, savings, employment, instalment_rate,
  personal_status, other_debtors, resident_since, property, age, other_plans, housing, num_credits,
  job, dependants, phone, foreign, credit
protected: ["age:25", personal_status]
# Sex as the code book gives it. Grömping (2019) disputes this coding.
group:
  - personal_status:female=A92,A95
  - personal_status:male=A91,A93,A94
label: credit
favourable: 1
