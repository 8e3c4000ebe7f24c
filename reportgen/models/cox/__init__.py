"""Cox's proportional hazards model, as R's `coxph` with Efron's ties. `kind` is the way in."""
