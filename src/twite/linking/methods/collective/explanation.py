"""Which posts swayed a link: those whose mentions pull the winner more than the runner-up."""

from collections import defaultdict

from twite.base.arrays import Bools, Ints
from twite.linking.batch import Batch
from twite.linking.methods.collective.decoding import local_scores, tie_scores
from twite.linking.methods.collective.mentions import Mentions
from twite.linking.methods.collective.problem import Problem
from twite.linking.methods.collective.weights import Weights
from twite.linking.methods.decisions import NO_CANDIDATES
from twite.records import Explanation

_POSTS_NAMED, _NOTABLE_PULL = 3, 1e-3


class Explainer:
    def __init__(
        self, batch: Batch, mentions: Mentions, problem: Problem, weights: Weights, is_chosen: Bools
    ) -> None:
        self._batch, self._mentions, self._problem = batch, mentions, problem
        self._local = local_scores(problem, weights)
        self._pulls = 2 * tie_scores(problem, weights) * is_chosen[problem.tie_other]

    def explain(self, rows: Ints, linked: bool) -> Explanation:
        """`rows` are a mention's candidates, best first."""
        if not len(rows):
            return NO_CANDIDATES
        problem, best = self._problem, int(rows[0])
        sway = self._pulls_by_post(best)
        evidence = {
            "local": round(self._local.item(best), 3),
            "similar mentions": round(sum(sway.values(), 0.0), 3),
        }
        for post, pull in self._pulls_by_post(int(rows[1])).items() if len(rows) > 1 else ():
            sway[post] -= pull
        own = self._mentions.names[problem.owner[best]].post
        by_own_post = sway.pop(own, 0) >= _NOTABLE_PULL and len(rows) > 1
        notable = [post for post in sway if sway[post] >= _NOTABLE_PULL and len(rows) > 1]
        posts = sorted(notable, key=lambda post: -sway[post])[:_POSTS_NAMED]
        summary = (
            f"The best of {len(rows)} candidates"
            if linked
            else f"Not linked: the best of {len(rows)} candidates is too unlikely"
        )
        lenders = []
        if problem.lender[best] >= 0:
            lender = self._mentions.names[problem.lender[best]]
            lenders.append(lender.post)
            text = self._batch.posts[lender.post].text[lender.start : lender.end]
            summary += f', borrowed from "{text}" in post {self._id(lender.post)}'
        swayed_by = ["this post's other names"] * by_own_post + [f"post {self._id(post)}" for post in posts]
        summary += f"; swayed by {', '.join(swayed_by)}." if swayed_by else "."
        return Explanation(
            summary, evidence, [self._id(post) for post in dict.fromkeys(lenders + posts) if post != own]
        )

    def _pulls_by_post(self, row: int) -> dict[int, float]:
        problem, pulls = self._problem, defaultdict[int, float](float)
        for tie in range(*problem.tie_bounds[row : row + 2]):
            pulls[self._mentions.names[problem.owner[problem.tie_other[tie]]].post] += self._pulls.item(tie)
        return pulls

    def _id(self, post: int) -> str:
        return self._batch.posts[post].id or ""
