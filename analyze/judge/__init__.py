"""Run the rule pack: views, rules, folds, coverage, headline, plan and ledgers."""
