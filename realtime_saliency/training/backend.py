"""The networks' backend for training: torch, with batch normalisation that export folds away."""

from typing import Any, Self

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from ..errors import InputError
from ..kernels.tiles import HARD_SIGMOID, HARD_SWISH, LINEAR, RELU
from ..models.network import Layer, Network, layers_of

PRETRAINED = "timm/mobilenetv3_small_100.lamb_in1k"
# ImageNet's edges serve as they are, and training them would take a third of the time.
_FROZEN = ("conv_stem", "blocks.0.", "blocks.1.0.")
_ACTIVATIONS = {
    LINEAR: nn.Identity,
    RELU: nn.ReLU,
    HARD_SWISH: nn.Hardswish,
    HARD_SIGMOID: nn.Hardsigmoid,
}


class TorchBackend(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self._network = network
        self.stages = nn.ModuleDict({_key(layer): _stage(layer) for layer in layers_of(network)})

    def forward(self, pictures: Tensor, cues: Tensor) -> tuple[Tensor, Tensor]:
        """The log of the map, and the network's features. Inputs have their channels last."""
        logits, features = self._network(
            self, pictures.permute(0, 3, 1, 2), cues.permute(0, 3, 1, 2)
        )
        return logits.logsumexp(dim=1), features

    def convolve(self, layer: Layer, x: Tensor) -> Tensor:
        return self.stages[_key(layer)](x)

    def pool(self, x: Tensor) -> Tensor:
        return functional.adaptive_avg_pool2d(x, 1)

    def scale(self, x: Tensor, gains: Tensor) -> Tensor:
        return x * gains

    def upsample(self, x: Tensor, like: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=2)[..., : like.shape[2], : like.shape[3]]

    def pixel_shuffle(self, x: Tensor) -> Tensor:
        return functional.pixel_shuffle(x, 2)

    def train(self, mode: bool = True) -> Self:
        """Frozen layers keep their statistics too."""
        for stage in self.stages.values():
            stage.train(mode and stage[0].weight.requires_grad)
        return self

    def load_pretrained(self) -> None:
        """Start MobileNet's layers from ImageNet. The weights are downloaded once, and cached."""
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        try:
            state = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
        except OSError as error:
            raise InputError(f"cannot download {PRETRAINED} from Hugging Face: {error}") from error
        state["conv_stem.weight"] = state["conv_stem.weight"].flip(1)  # RGB to BGR
        for layer in layers_of(self._network):
            if layer.name.startswith("head"):
                continue
            convolution, norm, _ = self.stages[_key(layer)]
            parameters = [(layer.name, convolution)]
            if isinstance(norm, nn.BatchNorm2d):
                parameters.append((_norm_name(layer.name, state), norm))
            # Where our layer is wider, the extra channels are computed but at first unread.
            convolution.weight.data[: len(state[f"{layer.name}.weight"])] = 0
            for prefix, module in parameters:
                for name, ours in module.state_dict().items():
                    known = state[f"{prefix}.{name}"]
                    ours[tuple(map(slice, known.shape))] = known
            self.stages[_key(layer)].requires_grad_(not layer.name.startswith(_FROZEN))

    def export(self) -> dict[str, Any]:
        arrays = {}
        for layer in layers_of(self._network):
            convolution, norm, _ = self.eval().stages[_key(layer)]
            if isinstance(norm, nn.BatchNorm2d):
                convolution = nn.utils.fuse_conv_bn_eval(convolution, norm)
            weights = convolution.weight.detach().cpu().permute(2, 3, 1, 0).reshape(layer.shape)
            arrays[layer.name] = weights.numpy().astype(np.float16)
            arrays[f"{layer.name}.bias"] = convolution.bias.detach().cpu().numpy()
        return arrays


def _key(layer: Layer) -> str:
    return layer.name.replace(".", "_")


def _stage(layer: Layer) -> nn.Sequential:
    normalised = ".se." not in layer.name and layer.name != "head.out"
    convolution = nn.Conv2d(
        layer.inputs,
        layer.outputs,
        layer.kernel_size,
        layer.stride,
        padding=layer.kernel_size // 2 if layer.depthwise else 0,  # that of the layer before
        groups=layer.inputs if layer.depthwise else 1,
        bias=not normalised,
    )
    norm = nn.BatchNorm2d(layer.outputs) if normalised else nn.Identity()
    return nn.Sequential(convolution, norm, _ACTIVATIONS[layer.activation]())


def _norm_name(convolution: str, state: dict[str, Tensor]) -> str:
    """timm numbers a block's normalisations in the order of its convolutions."""
    block, _, name = convolution.rpartition(".")
    if not block:
        return "bn1"
    expands = f"{block}.conv_pwl.weight" in state
    order = ["conv_pw", "conv_dw", "conv_pwl"] if expands else ["conv_dw", "conv_pw"]
    return f"{block}.bn{order.index(name) + 1}"
