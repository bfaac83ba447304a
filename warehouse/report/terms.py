"""The report's glossary, and who each responder is."""

THEORIES = {
    "theory": "spends one unit of effort where the score rises fastest",
    "theory:first_order": "pushes where the score rises fastest, and harder where effort buys more",
    "theory:min_cost": "makes the cheapest move that gets in, and otherwise none",
    "theory:utility_max": "makes the move whose gain, minus its cost, is highest",
}
KINDS = {
    "published": "follows the mean advice that the paper prints; no model was asked",
    "llm": "follows what this advisor told each agent",
    "learned": "gives each person the advice that a similar agent got",
    "function": "follows the study's own rule",
}
EMBEDDED_READER = (
    "A small model turned its free text into moves, and misses much. On model-labelled answers its "
    "precision and recall were 90% and 72% for levers, 68% and 42% for aims, and 82% and 22% "
    "for misreports."
)
"""As `benchmarks/reader.py` measures it."""

TERMS = {
    "Policy and score": "The policy gives each person a score from 0 to 1, where higher is better for them, "
    "and accepts those who reach its threshold.",
    "Agents and population": "The agents are the people who respond one by one. The population is the larger "
    "sample on which acceptance and the bad rate are measured. Neither was used to fit anything here.",
    "Responder": "A way of responding to the policy: a theory, an advisor such as a language model, or a "
    "rule. One named learned: gives people the advice that similar agents got.",
    "Effort and cost": "One unit of effort moves a feature by an amount that the study sets, usually about a "
    "standard deviation. A move costs half its squared effort, so one unit costs 0.5.",
    "Lever and reach": "A lever is what people can move, and the policy's inputs follow it. Where the "
    "study gives its reach, one unit of effort goes all the way. A misreport, stated:NAME, changes only the "
    "application.",
    "Causal feature": "One that the study declares to change how well people really do. Moving any other "
    "feature is gaming.",
    "Real gain, s1 and s2": "The gain when only the causal features move, which the views call qualification "
    "improvement. In s1 the policy itself measures it, and in s2 a second model, h, that was fitted to the "
    "outcomes.",
    "Regret": "How much more a response could have gained, net of its cost, as theory:utility_max.",
    "Adoption": "The share of people who follow the advice. It is a scenario, and was not measured.",
    "Verdict": "It is about the responder that raises the bad rate most. Harm is a clear rise. Harm under "
    "assumptions is one if no feature is causal, or if the declined are worse than their scores suggest. "
    "No clear harm rules out a rise of a tenth of today's rate in all of those. Otherwise the data cannot "
    "tell.",
    "Bad rate": "The expected share of unfavourable outcomes, such as defaults, among the accepted.",
    "Impact ratio": "A group's acceptance rate over that of the most accepted group. Under 0.8 is a screen "
    "from US employment law, and no test of fairness.",
    "Weak spot": "A lever by which rejected people get in without moving any other.",
    "Remedy": "A changed policy that aims at today's volume, unless the study has it keep today's "
    "threshold. It is compared with stricter, which is today's score with a higher bar.",
    "± and clearly": "± gives a 95% interval, and a difference is clear if its interval excludes 0. "
    "Intervals cover the choice of people, and not the fit of the models.",
}


def explain(responder: str, kind: str) -> str:
    return THEORIES.get(responder) or KINDS.get(kind, "is a further theory")
