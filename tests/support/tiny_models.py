"""Vision-language models of real architectures with a few thousand random weights."""

import importlib
import sys

import numpy as np

from framebench.models.mlx import use_openblas

ARCHITECTURES = ("idefics3", "pixtral", "qwen2_5_vl", "qwen3_vl", "gemma3")

_CONTROLS = [
    *("<pad>", "<s>", "<end_of_utterance>", "<image>", "<fake_token_around_image>"),
    *("<global-img>", "<open>", "<close>", "<video>"),
]
_PAD, _START, _END, _IMAGE, _, _, _OPEN, _CLOSE, _VIDEO = range(len(_CONTROLS))
_TEMPLATE = (
    "<s>{% for turn in messages %}{{ turn.role }}:"
    "{% if turn.content is string %} {{ turn.content }}{% else %}{% for part in turn.content %}"
    "{% if part is string %} {{ part }}{% elif part.type == 'image' %}PICTURE"
    "{% else %} {{ part.text }}{% endif %}{% endfor %}{% endif %}<end_of_utterance>\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
_TEXT = {
    "vocab_size": 272,
    "hidden_size": 32,
    "head_dim": 16,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 2048,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100.0,
    "pad_token_id": _PAD,
    "bos_token_id": _START,
    "eos_token_id": _END,
}
_VISION = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "image_size": 16,
    "patch_size": 4,
}
_QWEN_VISION = {
    "depth": 2,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_heads": 2,
    "out_hidden_size": 32,
    "patch_size": 4,
    "spatial_merge_size": 2,
    "temporal_patch_size": 2,
}
_QWEN = {
    "image_token_id": _IMAGE,
    "video_token_id": _VIDEO,
    "vision_start_token_id": _OPEN,
    "vision_end_token_id": _CLOSE,
    "tie_word_embeddings": False,
}
_MROPE = {"rope_scaling": {"type": "default", "rope_type": "default", "mrope_section": [2, 3, 3]}}
_CONFIGS = {
    "idefics3": {
        "text_config": _TEXT | {"model_type": "llama"},
        "vision_config": _VISION | {"model_type": "idefics3"},
        "scale_factor": 2,
        "image_token_id": _IMAGE,
        "pad_token_id": _PAD,
    },
    "pixtral": {
        "text_config": _TEXT | {"model_type": "mistral", "sliding_window": None},
        "vision_config": _VISION | {"model_type": "pixtral", "head_dim": 8},
        "image_token_index": _IMAGE,
        "vision_feature_select_strategy": "full",
        "vision_feature_layer": -1,
    },
    "qwen2_5_vl": _QWEN
    | {
        "text_config": _TEXT | _MROPE,
        "vision_config": _QWEN_VISION | {"window_size": 8, "fullatt_block_indexes": [1]},
    },
    "qwen3_vl": _QWEN
    | {
        "text_config": _TEXT | _MROPE,
        "vision_config": _QWEN_VISION
        | {"deepstack_visual_indexes": [0], "num_position_embeddings": 16},
    },
    "gemma3": {
        "text_config": _TEXT | {"sliding_window": 8, "sliding_window_pattern": 2},
        "vision_config": _VISION | {"model_type": "siglip_vision_model"},
        "mm_tokens_per_image": 4,
        "image_token_index": _IMAGE,
    },
}


def import_mlx():
    """MLX, imported after OpenBLAS as the back end would, whichever test comes first."""
    if sys.platform == "linux":
        use_openblas()
    return importlib.import_module("mlx.core")


def _tokenizer(picture):
    import tokenizers
    import transformers

    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {token: index for index, token in enumerate(_CONTROLS + alphabet)}
    core = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    core.add_special_tokens(_CONTROLS)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        bos_token="<s>",
        eos_token="<end_of_utterance>",
        chat_template=_TEMPLATE.replace("PICTURE", picture),
    )


def _torch_model(architecture):
    import copy

    import torch
    import transformers

    kind = "llava" if architecture == "pixtral" else architecture
    config = transformers.AutoConfig.for_model(kind, **copy.deepcopy(_CONFIGS[architecture]))
    model = transformers.AutoModelForImageTextToText.from_config(config)
    generator = torch.Generator().manual_seed(0)
    for weights in model.parameters():
        # The usual initial weights are so small that attention and position would hardly matter.
        if weights.ndim > 1:
            weights.data.normal_(std=0.25, generator=generator)
    model.generation_config.eos_token_id = _END
    return model


def save_smolvlm(folder):
    """A whole checkpoint, which both local back ends can load."""
    import transformers

    tokenizer, edge = _tokenizer("<image>"), {"longest_edge": 16}
    pictures = transformers.Idefics3ImageProcessorPil(
        size={"longest_edge": 32}, max_image_size=edge
    )
    processor = transformers.Idefics3Processor(pictures, tokenizer, 4, tokenizer.chat_template)
    processor.save_pretrained(folder)
    _torch_model("idefics3").save_pretrained(folder)
    return folder


class _Processor:
    """Stands in for the real processors, which need torchvision. Pictures become 16 x 16."""

    image_token = "<image>"

    def __init__(self, architecture, to_array):
        self.tokenizer = _tokenizer("<open><image><close>")
        self.chat_template = self.tokenizer.chat_template
        self.apply_chat_template = self.tokenizer.apply_chat_template
        self._architecture, self._to_array = architecture, to_array

    def __call__(self, text, images=None, **_):
        import transformers

        images = images[0] if images and isinstance(images[0], list) else images or []
        each = 16 if self._architecture == "pixtral" else 4
        prompt = "".join(text).replace("<start_of_image>", "<open><image><close>")
        prompt = prompt.replace("<image>", "<image>" * each)
        ids = np.array([self.tokenizer.encode(prompt, add_special_tokens=False)])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        if images:
            inputs |= self._pictures(images, (ids == _IMAGE).astype(np.int64))
        return transformers.BatchFeature({k: self._to_array(v) for k, v in inputs.items()})

    def _pictures(self, images, types):
        small = np.array([np.asarray(image.resize((16, 16))) for image in images], np.float32)
        pixels = small.transpose(0, 3, 1, 2) / 128 - 1
        if self._architecture == "idefics3":
            return {"pixel_values": pixels[None]}
        if self._architecture == "pixtral":
            return {"pixel_values": pixels, "image_sizes": np.full((len(images), 2), 16)}
        if self._architecture == "gemma3":
            return {"pixel_values": pixels, "token_type_ids": types}
        return {
            "pixel_values": np.tile(pixels.reshape(-1, 48), 2),
            "image_grid_thw": np.array([[1, 4, 4]] * len(images)),
            "mm_token_type_ids": types,
        }


def hf_engine(architecture):
    import torch

    from framebench.models.local.hf_engine import HfEngine

    return HfEngine(_torch_model(architecture), _Processor(architecture, torch.tensor))


def mlx_engine(architecture):
    mx = import_mlx()
    from mlx.utils import tree_map
    from mlx_vlm.utils import StoppingCriteria, update_module_configs

    from framebench.models.local.mlx_engine import MlxEngine

    package = importlib.import_module(f"mlx_vlm.models.{architecture}")
    saved = {"model_type": architecture, "vocab_size": 272, **_CONFIGS[architecture]}
    for part in ("text_config", "vision_config"):
        saved[part] = {"model_type": architecture, "tie_word_embeddings": False, **saved[part]}
    if architecture in ("qwen2_5_vl", "gemma3"):
        saved |= {key: value for key, value in saved["text_config"].items() if key not in saved}
    if architecture == "gemma3":
        saved["text_config"]["mm_tokens_per_image"] = 4
    mx.random.seed(0)
    config = package.ModelConfig.from_dict(dict(saved))
    model = package.Model(update_module_configs(config, package, saved, ["text", "vision"]))
    redrawn = tree_map(
        lambda w: 0.25 * mx.random.normal(w.shape) if w.ndim > 1 else w, model.parameters()
    )
    model.update(redrawn)
    processor = _Processor(architecture, mx.array)
    processor.tokenizer.stopping_criteria = StoppingCriteria([_END], processor.tokenizer)
    return MlxEngine(model.eval(), processor)
