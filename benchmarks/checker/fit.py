"""Fits the checker's weights: python -m benchmarks.checker.fit EXAMPLES

EXAMPLES is the folder that benchmarks.checker.examples wrote. This runs in an environment with PyTorch.
"""

import pickle
import sys
import zlib
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from torch import nn
from torch.nn import functional
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.utils.rnn import pad_sequence

WEIGHTS = Path(__file__).parents[2] / "app/grounding/weights"
HIDDEN, FOLDS, EPOCHS, BATCH = 64, 4, 5, 32
TRUE_CLAIMS_FAILED = 0.08  # of the work documents, out of fold


class SupportHead(nn.Module):
    """As `app.grounding.heads.support_head`, over a padded batch. Its inputs are rescaled for training."""

    def __init__(self, sample):
        super().__init__()
        per_token, per_claim = sample["by_token"].shape[-1], sample["by_claim"].shape[-1] + 3
        self.states = nn.Linear(sample["states"].shape[1], HIDDEN)
        self.features = nn.Linear(per_token + per_claim, HIDDEN)
        self.mix = nn.Linear(4 * HIDDEN, HIDDEN)
        self.fault = nn.Linear(HIDDEN + per_token, 1)
        self.pool = nn.Linear(2 * HIDDEN + per_claim + 3, 32)
        self.verdict = nn.Linear(32 + per_claim + 3, 2)
        self.register_buffer("mean", sample["states"].mean(0))
        self.register_buffer("spread", 2 * sample["states"].std(0))

    def forward(self, batch):
        mask, by_token = batch["mask"], 2 * batch["by_token"]
        by_claim = torch.cat([batch["logits"] / 3, batch["by_claim"]], 1)
        present, counts = mask[..., None], mask.sum(1, keepdim=True)
        states = (batch["states"] - self.mean) / self.spread
        channels = functional.dropout(torch.ones(len(mask), states.shape[1]), 0.3, self.training)
        projected = torch.zeros(*mask.shape, HIDDEN)
        projected[mask] = self.states(states * channels.repeat_interleave(counts[:, 0], 0))
        if self.training:  # sometimes the features must do alone
            projected = projected * (torch.rand(len(mask), 1, 1) > 0.1)
        everywhere = by_claim[:, None].expand(-1, mask.shape[1], -1)
        hidden = torch.relu(projected + self.features(torch.cat([by_token, everywhere], -1))) * present
        hidden = functional.dropout(hidden, 0.1, self.training)
        shifted = [functional.pad(hidden, (0, 0, step, -step)) for step in (1, -1)]
        mean = (hidden.sum(1) / counts)[:, None].expand_as(hidden)
        hidden = torch.relu(hidden + self.mix(torch.cat([hidden, *shifted, mean], -1))) * present
        faults = self.fault(torch.cat([hidden, by_token], -1))[..., 0]
        masked = faults.masked_fill(~mask, -1e4)
        extremes = [masked.amax(1), masked.logsumexp(1), (faults * mask).sum(1) / counts[:, 0]]
        summary = torch.cat([by_claim, torch.stack(extremes, 1) / 3], 1)
        attended = (masked.softmax(1)[..., None] * hidden).sum(1)
        pooled = torch.relu(self.pool(torch.cat([attended, hidden.sum(1) / counts, summary], 1)))
        return self.verdict(torch.cat([pooled, summary], 1)), faults

    def exported(self):
        """Its weights, with the rescaling folded in."""
        weights = {name: each.detach().numpy().copy() for name, each in self.state_dict().items()}
        per_token = self.fault.in_features - HIDDEN
        weights["states.weight"] /= weights.pop("spread")
        weights["states.bias"] -= weights["states.weight"] @ weights.pop("mean")
        weights["features.weight"][:, :per_token] *= 2
        weights["features.weight"][:, per_token : per_token + 3] /= 3
        weights["fault.weight"][:, HIDDEN:] *= 2
        for name, summary in (("pool.weight", 2 * HIDDEN), ("verdict.weight", 32)):
            weights[name][:, [*range(summary, summary + 3), -3, -2, -1]] /= 3
        return weights


def batch_of(examples):
    def stacked(name):
        return torch.tensor(np.stack([each[name] for each in examples])).float()

    def padded(name, value=0.0):
        return pad_sequence(
            [torch.tensor(each[name]) for each in examples], batch_first=True, padding_value=value
        )

    return {
        "states": torch.tensor(np.concatenate([each["states"] for each in examples])).float(),
        "logits": stacked("logits"),
        "by_claim": stacked("by_claim"),
        "by_token": padded("by_token"),
        "faults": padded("faults", -2.0),
        "mask": padded("faults", -2.0) > -2,
        "supported": torch.tensor([float(each["label"] == "true") for each in examples]),
        "contradicted": torch.tensor(
            [{"contradicted": 1.0, "unsupported": 0.0}.get(each["label"], -1) for each in examples]
        ).float(),
    }


def loss(verdict, faults, batch):
    def where_known(logits, labels):
        return cross_entropy(logits[labels >= 0], labels[labels >= 0], reduction="sum") / max(
            1, (labels >= 0).sum()
        )

    supported = cross_entropy(verdict[:, 0], batch["supported"])
    return (
        supported
        + 3 * where_known(faults, batch["faults"])
        + 0.3 * where_known(verdict[:, 1], batch["contradicted"])
    )


def trained(examples):
    # Sentences of like length go together, so that little is padding.
    examples = sorted(examples, key=lambda each: len(each["faults"]) * (0.6 + 0.8 * torch.rand(1).item()))
    batches = [examples[first : first + BATCH] for first in range(0, len(examples), BATCH)]
    head = SupportHead(batch_of(examples[:: len(examples) // 500 + 1]))
    others = [each for name, each in head.named_parameters() if not name.startswith("states")]
    groups = [
        {"params": head.states.parameters(), "weight_decay": 3},
        {"params": others, "weight_decay": 0.05},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [5e-4, 3e-3], EPOCHS * len(batches), pct_start=0.15
    )
    for _ in range(EPOCHS):
        for place in torch.randperm(len(batches)):
            batch = batch_of(batches[place])
            optimizer.zero_grad()
            loss(*head(batch), batch).backward()
            optimizer.step()
            schedule.step()
    return head.eval()


def fit(examples):
    """A head for each fold of the documents, fitted without it. The service averages them.

    Their scores out of fold make the score a probability (Platt scaling), and set the lower threshold.
    """
    torch.manual_seed(0)
    folds = np.array([zlib.crc32(f"{each['case']}d".encode()) % FOLDS for each in examples])
    logits, weights = np.zeros((len(examples), 1)), {}
    for fold in range(FOLDS):
        head = trained([examples[place] for place in np.flatnonzero(folds != fold)])
        weights |= {f"{fold}.{name}": each.astype(np.float16) for name, each in head.exported().items()}
        with torch.no_grad():
            for places in np.array_split(np.flatnonzero(folds == fold), 40):
                logits[places] = head(batch_of([examples[place] for place in places]))[0][:, :1].numpy()
    true, origins = (
        np.array([each["label"] == "true" for each in examples]),
        np.array([each["origin"] for each in examples]),
    )
    scaling = LogisticRegression().fit(logits, true)
    scores = scaling.predict_proba(logits)[:, 1]
    for origin in sorted(set(origins[true])):
        print(f"  {origin}: AUC {roc_auc_score(true[origins == origin], scores[origins == origin]):.3f}")
    fails_below = min(0.45, np.quantile(scores[true & (origins == "work")], TRUE_CLAIMS_FAILED))
    return weights | {
        "scaling": np.array([scaling.coef_[0, 0], scaling.intercept_[0]]),
        "thresholds": np.array([0.5, round(fails_below, 2)]),
    }


def main(folder):
    for role in ("entailment", "multilingual_entailment"):
        files = sorted(Path(folder, role).glob("*.pickle"))
        weights = fit([each for file in files for each in pickle.loads(file.read_bytes())])
        print(role, weights["thresholds"], flush=True)
        save_file(weights, WEIGHTS / f"{role}.safetensors")


if __name__ == "__main__":
    main(sys.argv[1])
