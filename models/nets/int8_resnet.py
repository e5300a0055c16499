"""MoveNet's ResNet in 8-bit integers, on oneDNN's fused kernels. It is for inference on x86 processors."""

import torch
from torch import Tensor, nn

from models.nets.move_net import Residual

_GEOMETRY = [1, 1], [1, 1], [1, 1], 1  # stride, padding, dilation and groups
_RELU: tuple[str, list[float], str] = "relu", [], ""
_PLANE_STEP = 0.25  # the planes hold only multiples of this
_HEADROOM = 1.25  # over the sample's largest activations


class Int8ResNet(nn.Module):
    """Stands in for a trained ResNet. Its activations are bytes, on scales that a sample of boards sets."""

    def __init__(self, resnet: nn.Sequential, sample: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        blocks = [block for block in resnet if isinstance(block, Residual)]
        x, inner_steps = resnet[0](sample).relu_(), []
        self._dtype, self._step = dtype, _step(x)
        for block in blocks:
            inner_steps.append(_step(block.first(x)))
            self._step = max(self._step, _step(x := block(x)))
        self._stem = _Int8Conv(resnet[0], _PLANE_STEP, self._step)
        self._blocks = [
            (_Int8Conv(block.first, self._step, inner), _Int8Conv(block.second, inner, self._step))
            for block, inner in zip(blocks, inner_steps, strict=True)
        ]

    def forward(self, image: Tensor) -> Tensor:
        x = self._stem(image.mul(1 / _PLANE_STEP).to(torch.uint8))
        for first, second in self._blocks:
            x = second(first(x), residual=x)
        return x.to(self._dtype).mul_(self._step)


def _step(activations: Tensor) -> float:
    return max(float(activations.max()), 1e-6) * _HEADROOM / 255


class _Int8Conv:
    """A convolution and its ReLU. A unit of its input is worth `input_step`, and one of its output `output_step`."""

    def __init__(self, conv: nn.Module, input_step: float, output_step: float) -> None:
        assert isinstance(conv, nn.Conv2d) and conv.bias is not None
        # Without VNNI, two products are summed in 16 bits, which weights of eight bits would overflow.
        largest = 127 if torch.cpu._is_vnni_supported() else 63
        steps = conv.weight.abs().amax((1, 2, 3)).clamp(min=1e-12) / largest
        weight = (conv.weight / steps[:, None, None, None]).round().to(torch.int8)
        steps *= input_step / output_step
        packed = torch.ops.onednn.qconv_prepack(weight, steps, 1.0, 0, *_GEOMETRY, [128, conv.in_channels, 8, 8])
        self._weight = 1.0, 0, packed, steps, torch.zeros(len(steps), dtype=torch.int64)
        self._output = conv.bias / output_step, *_GEOMETRY, 1.0, 0, None

    def __call__(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        """Return the output. A `residual` is added before the ReLU, and overwritten."""
        conv = torch.ops.onednn.qconv2d_pointwise
        output: Tensor = (
            conv.default(x, *self._weight, *self._output, *_RELU)
            if residual is None
            else conv.binary(x, *self._weight, residual, *self._output, 1.0, 0, "sum", 1.0, *_RELU)
        )
        return output
