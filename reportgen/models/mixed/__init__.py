"""Mixed models, as R's `lmerTest::lmer` and `lme4::glmer`. `kind` is the way in."""
