"""`counterplay init`: drafts a study from a data file and, if there is one, the policy that scores it."""
