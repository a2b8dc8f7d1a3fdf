# Balance and label bias in Default of Credit Card Clients (I-Cheng Yeh, CC BY 4.0).
# Get UCI_Credit_Card.csv from https://www.kaggle.com/datasets/uciml/default-of-credit-card-clients-dataset
# and, in its folder, run:
#   audit-tui run --spec PATH/TO/credit-default.yaml
data: UCI_Credit_Card.csv
protected: [SEX, EDUCATION, MARRIAGE]
# Joining 5 and 6, with 0 apart, is our reading of the six classes in Mecati et al.
group:
  - SEX:male=1
  - SEX:female=2
  - EDUCATION:graduate school=1
  - EDUCATION:university=2
  - EDUCATION:high school=3
  - EDUCATION:others=4
  - EDUCATION:unknown=5,6
  - EDUCATION:NA=0
label: default.payment.next.month
adverse: 1
exclude: ID
