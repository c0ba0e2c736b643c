"""Score the paths of one corpus."""

from pathlib import Path

from latentext.evaluation.geometry.path_scores import (
    matched_paths,
    open_distance,
    open_fluency,
    path_losses,
    score_paths,
    shuffled_paths,
)
from latentext.storage.files import read_record, write_record


def main(
    records: list[Path],
    distance: Path,
    fluency: Path,
    scores: Path,
    static: bool = False,
    device: str = "auto",
) -> None:
    mover, name = open_distance(distance, static, device)
    language_model, fluency_name = open_fluency(fluency, device)
    runs = {}
    for file in records:
        found = read_record(file)
        runs[file.stem] = {
            "paths": score_paths(found["paths"], mover),
            "losses": path_losses(found["paths"], language_model),
            "control": score_paths(shuffled_paths(found["paths"]), mover),
            "matched": score_paths(matched_paths(found["paths"]), mover),
            **{key: found[key] for key in ("spherical", "cut_off")},
        }
    write_record(scores, {"distance": name, "fluency_model": fluency_name, "runs": runs})
