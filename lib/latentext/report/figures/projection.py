"""A two-dimensional map of latent vectors."""

import numpy as np

PERPLEXITY = 30


def flatten(latents: np.ndarray, seed: int = 0) -> np.ndarray:
    """[vectors, 2] in the unit square, by t-SNE: a whitened space has no principal plane to project on.

    Neighbours on the map are neighbours in the space. Longer distances mean little.
    """
    from sklearn.manifold import TSNE

    distinct, rows = np.unique(latents, axis=0, return_inverse=True)
    if len(distinct) < 4 or distinct.shape[1] < 2:
        points = np.stack([np.arange(len(distinct)), np.zeros(len(distinct))], axis=1)
    else:
        perplexity = min(PERPLEXITY, (len(distinct) - 1) / 3)
        points = TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(distinct)
    spans = np.ptp(points, axis=0)
    return np.where(spans > 0, (points - points.min(axis=0)) / np.where(spans > 0, spans, 1), 0.5)[rows]
