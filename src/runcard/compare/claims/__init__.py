"""Every judgement of a comparison, as claims. `report.with_claims` is all that other parts call."""
