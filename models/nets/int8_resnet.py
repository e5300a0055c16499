"""MoveNet's ResNet in 8-bit integers, on oneDNN's fused kernels. It is for inference on x86 processors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from games.scheduling import checkpoint
from models.nets.move_net import Residual

_GEOMETRY = [1, 1], [1, 1], [1, 1], 1  # stride, padding, dilation and groups
_RELU: tuple[str, list[float], str] = "relu", [], ""
_PLANE_STEP = 0.25  # the planes hold only multiples of this
_LEAST_SHARE = 0.2  # of the widest channel's step, for a channel that the sample hardly wakes
_HEADROOM = 1.4  # over the sample's largest activations


class Int8ResNet(nn.Module):
    """Stands in for a trained ResNet. Its activations are bytes, on a scale for each channel, which a sample sets."""

    def __init__(self, resnet: nn.Sequential, sample: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        blocks = [block for block in resnet if isinstance(block, Residual)]
        stream, inner = [resnet[0](sample).relu_()], []
        for block in blocks:
            inner.append(block.first(stream[-1]).relu_())
            stream.append(block(stream[-1]))
        self._dtype, step = dtype, _step(torch.cat(stream))
        self._stem = _Int8Conv(resnet[0], sample, torch.tensor([_PLANE_STEP]), step)
        self._blocks = [
            (_Int8Conv(block.first, x, step, _step(y)), _Int8Conv(block.second, y, _step(y), step))
            for block, x, y in zip(blocks, stream, inner, strict=False)
        ]
        self._unit = step.to(dtype)[:, None, None]

    def forward(self, image: Tensor) -> Tensor:
        x = self._stem(image.mul(1 / _PLANE_STEP).to(torch.uint8))
        for first, second in self._blocks:
            checkpoint()
            x = second(first(x), residual=x)
        return x.to(self._dtype).mul_(self._unit)


def _step(activations: Tensor) -> Tensor:
    largest = activations.amax((0, 2, 3))
    steps = largest.clamp(min=max(float(largest.max()) * _LEAST_SHARE, 1e-6)) * _HEADROOM / 255
    return steps.bfloat16().float()  # so that either precision holds them exactly


class _Int8Conv:
    """A convolution and its ReLU. A unit of its input is worth `input_step`, and one of its output `output_step`."""

    def __init__(self, conv: nn.Module, sample: Tensor, input_step: Tensor, output_step: Tensor) -> None:
        assert isinstance(conv, nn.Conv2d) and conv.bias is not None
        # Without VNNI, two products are summed in 16 bits, which weights of eight bits would overflow.
        largest = 127 if torch.cpu._is_vnni_supported() else 63
        scaled = conv.weight * input_step[:, None, None]
        steps = scaled.abs().amax((1, 2, 3)).clamp(min=1e-12) / largest
        weight = (scaled / steps[:, None, None, None]).round().to(torch.int8)
        # The bias makes up for what rounding the weights takes from the sample's mean output.
        lost = scaled - weight * steps[:, None, None, None]
        usual = sample.mean(0, keepdim=True) / input_step[:, None, None]
        bias = conv.bias + functional.conv2d(usual, lost, padding=1).mean((0, 2, 3))
        steps /= output_step
        packed = torch.ops.onednn.qconv_prepack(weight, steps, 1.0, 0, *_GEOMETRY, [128, conv.in_channels, 8, 8])
        self._weight = 1.0, 0, packed, steps, torch.zeros(len(steps), dtype=torch.int64)
        self._output = bias / output_step, *_GEOMETRY, 1.0, 0, None

    def __call__(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        """Return the output. A `residual` is added before the ReLU, and overwritten."""
        conv = torch.ops.onednn.qconv2d_pointwise
        output: Tensor = (
            conv.default(x, *self._weight, *self._output, *_RELU)
            if residual is None
            else conv.binary(x, *self._weight, residual, *self._output, 1.0, 0, "sum", 1.0, *_RELU)
        )
        return output
