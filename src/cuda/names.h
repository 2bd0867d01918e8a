/* What people call GPUs: capabilities, families, models and cloud instances. */
#ifndef FS_CUDA_NAMES_H
#define FS_CUDA_NAMES_H

#include "base/error.h"
#include "cuda/tables.h"

typedef FS_ARRAY(const struct fs_gpu *) fs_models;

/* 8.6, 86, sm_86, compute_90a; false for other text, or a number that is no capability. */
bool fs_capability_named(const char *text, struct fs_arch *arch);

/* What reports call the device code of ROCm. */
#define FS_AMD_CODE "AMD GPU code"

/* Whether the text is this family's name or its first word, in any letter case. */
bool fs_family_is_named(const struct fs_architecture *row, const char *text);

/* The models that the text names; several where it is short of a whole name. */
fs_models fs_models_named(struct fs_arena *arena, const char *text);

/* The models whose names and aliases have every word of the text. */
fs_models fs_models_with_words(struct fs_arena *arena, const char *text);

/* "H100" for "8x H100" or "H100 x8". */
const char *fs_name_without_count(struct fs_arena *arena, const char *text);

/* The one capability that they all have, or 0. */
int fs_models_capability(fs_models models);

/* Without "NVIDIA" and "GeForce", where a name remains. */
const char *fs_model_short_name(const char *name);

/* The first that was sold with this capability, or NULL. */
const struct fs_gpu *fs_model_with_capability(fs_models models, int sm);

/* "2.1", "3.5". */
fs_strings fs_model_capabilities(struct fs_arena *arena, const struct fs_gpu *gpu);

/* "RTX 3090 (8.6)". */
const char *fs_model_text(struct fs_arena *arena, const struct fs_gpu *gpu);

/* p5.48xlarge, a3-highgpu-8g, Standard_ND96isr_H100_v5, or a series; NULL for anything else. */
const struct fs_cloud *fs_cloud_named(struct fs_arena *arena, const char *text);

/* Known names that the text may be a slip for, the nearest first. */
fs_strings fs_names_near(struct fs_arena *arena, const char *text);

#endif
