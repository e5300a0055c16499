"""MoveNet's ResNet in 8-bit integers, on oneDNN's fused kernels. It is for inference on x86 processors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.nets.dense import traceable
from models.nets.move_net import Residual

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
        self._blocks = nn.Sequential(
            *(_Int8Residual(block, x, y, step) for block, x, y in zip(blocks, stream, inner, strict=False))
        )
        self._unit = step.to(dtype)[:, None, None]

    def forward(self, image: Tensor) -> Tensor:
        x: Tensor = self._blocks(self._stem(image.mul(1 / _PLANE_STEP).to(torch.uint8)))
        return x.to(self._dtype).mul_(self._unit)


class _Int8Residual(nn.Module):
    def __init__(self, block: Residual, sample: Tensor, inner: Tensor, step: Tensor) -> None:
        super().__init__()
        self.first = _Int8Conv(block.first, sample, step, _step(inner))
        self.second = _Int8Conv(block.second, inner, _step(inner), step)

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.second(self.first(x), residual=x)
        return output


def _step(activations: Tensor) -> Tensor:
    largest = activations.amax((0, 2, 3))
    steps = largest.clamp(min=max(float(largest.max()) * _LEAST_SHARE, 1e-6)) * _HEADROOM / 255
    return steps.bfloat16().float()  # so that either precision holds them exactly


class _Int8Conv(nn.Module):
    """A convolution and its ReLU. A unit of its input is worth `input_step`, and one of its output `output_step`."""

    def __init__(self, conv: nn.Module, sample: Tensor, input_step: Tensor, output_step: Tensor) -> None:
        super().__init__()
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
        shape = [128, conv.in_channels, 8, 8]
        packed = torch.ops.onednn.qconv_prepack(weight, steps, 1.0, 0, [1, 1], [1, 1], [1, 1], 1, shape)
        self.register_buffer("packed", packed)  # where a trace finds it
        self._weight = packed, steps, torch.zeros(len(steps), dtype=torch.int64), bias / output_step

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        """Return the output. A `residual` is added before the ReLU, and overwritten."""
        return _convolve(x, *self._weight, residual)


# fmt: off
@traceable
def _convolve(x: Tensor, weight: Tensor, steps: Tensor, zeros: Tensor, bias: Tensor, plus: Tensor | None) -> Tensor:
    one = [1, 1]  # the stride, padding and dilation
    if plus is None:
        output: Tensor = torch.ops.onednn.qconv2d_pointwise(
            x, 1.0, 0, weight, steps, zeros, bias, one, one, one, 1, 1.0, 0, None, "relu", [], "")
    else:
        output = torch.ops.onednn.qconv2d_pointwise(
            x, 1.0, 0, weight, steps, zeros, plus, bias, one, one, one, 1, 1.0, 0, None, 1.0, 0, "sum", 1.0,
            "relu", [], "")
    return output
# fmt: on
