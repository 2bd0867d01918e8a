/*
 * The labels are those of NVIDIA's GPU feature discovery, of node feature discovery, and of the
 * node pools of GKE, EKS, AKS and Karpenter. `kubectl get nodes -L` heads a column with the part of
 * the label after its slash, in capitals; with `-o custom-columns` the user chooses the heading.
 */
#include "fleet/node_labels.h"

#include "base/text.h"

#include <stdlib.h>

#define DRIVER_LABEL "@(nvidia.com|cloud.google.com)/cuda.driver?(-version)"

/* Shell patterns for a label in full, and for a column's heading. The first match counts. */
static const struct {
    const char *label, *heading;
    enum fs_node_fact fact;
} spellings[] = {
    {DRIVER_LABEL ".major", "*driver*major", FS_NODE_DRIVER_MAJOR},
    {DRIVER_LABEL ".minor", "*driver*minor", FS_NODE_DRIVER_MINOR},
    {DRIVER_LABEL ".rev?(ision)", "*driver*rev?(ision)", FS_NODE_DRIVER_REVISION},
    /* GKE's label gke-gpu-driver-version says only "default" or "latest". */
    {"", "gke-gpu-driver-version", FS_NODE_NO_FACT},
    {DRIVER_LABEL ".full", "*@(driver|drv)?(s)?(?version)?(?full)", FS_NODE_DRIVER},
    {"nvidia.com/gpu.compute.major", "?(gpu?)?(@(compute|cc|sm|cap)?(?))maj?(or)", FS_NODE_MAJOR},
    {"nvidia.com/gpu.compute.minor", "?(gpu?)?(@(compute|cc|sm|cap)?(?))min?(or)", FS_NODE_MINOR},
    {"", "?(compute?(?))@(cc|cap|capability)", FS_NODE_CAPABILITY},
    {"nvidia.com/mig-*.product", "mig-*.product", FS_NODE_MIG_PRODUCT},
    {"nvidia.com/gpu.product", "@(*product|?(gpu?)model|gpu?(?name|?type)|card)", FS_NODE_PRODUCT},
    {"@(cloud.google.com/gke-accelerator|@(k8s.amazonaws.com|kubernetes.azure.com)/accelerator|"
     "*/@(instance|sku)-gpu-name)",
     "@(*accelerator|@(instance|sku)-gpu-name)", FS_NODE_ACCELERATOR},
    {"*/@(instance|sku)-gpu-manufacturer", "*gpu-manufacturer", FS_NODE_MAKER},
    {"@(node|beta).kubernetes.io/instance-type", "instance?(?type)", FS_NODE_INSTANCE_TYPE},
    {"kubernetes.io/arch", "arch?(itecture)", FS_NODE_PROCESSOR},
    {"nvidia.com/gpu.count", "gpu.count", FS_NODE_COUNT},
    {"nvidia.com/gpu.replicas", "gpu.replicas", FS_NODE_REPLICAS},
    {"@(nvidia.com/gpu.present|*/pci-*10de.present)",
     "@(gpus|*count|*present|capacity|allocatable)", FS_NODE_PRESENCE},
    {"", "@(version|?(max?)cuda?(?version))", FS_NODE_VERSION},
    {"", "labels", FS_NODE_LABELS},
};

static enum fs_node_fact fact_named(const char *name, bool is_heading) {
    for (size_t i = 0; *name && i < FS_COUNT(spellings); i++)
        if (fs_cell_matches(is_heading ? spellings[i].heading : spellings[i].label, name))
            return spellings[i].fact;
    return FS_NODE_NO_FACT;
}

enum fs_node_fact fs_node_fact_headed(const char *heading) {
    return fact_named(heading, true);
}

void fs_cluster_node_learn(struct fs_arena *arena, struct fs_cluster_node *node,
                           enum fs_node_fact fact, const char *value) {
    if (fact == FS_NODE_NO_FACT || fs_cell_is_missing(value))
        return;
    /* A column called GPU holds a model in one table and a count in the next. */
    if (fact == FS_NODE_PRODUCT && fs_cell_matches("[0-9]?([0-9])?([0-9])", value))
        fact = FS_NODE_PRESENCE;
    if (fact == FS_NODE_ACCELERATOR && fs_cell_matches("@(nvidia|amd)", value))
        fact = FS_NODE_MAKER;
    if (fact == FS_NODE_VERSION && !fs_cell_may_be_driver(arena, value))
        return;
    if (fact == FS_NODE_PRESENCE || fact == FS_NODE_COUNT)
        node->has_gpus |= strcmp(value, "0") != 0 && strcmp(value, "false") != 0;
    if (fact == FS_NODE_MIG_PRODUCT)
        *FS_PUSH(arena, node->mig_products) = value;
    node->facts[fact] = value;
}

void fs_cluster_node_learn_label(struct fs_arena *arena, struct fs_cluster_node *node,
                                 const char *label, const char *value) {
    /* A node has dozens of labels, and patterns are slow. Only labels with these words match. */
    static const char *const words[] = {"gpu",  "cuda",  "accelerator",   "/arch",
                                        "10de", "/mig-", "/instance-type"};
    bool may_match = false;
    for (size_t i = 0; i < FS_COUNT(words); i++)
        may_match |= strstr(label, words[i]) != NULL;
    if (may_match)
        fs_cluster_node_learn(arena, node, fact_named(label, false), value);
    /* Kubernetes' manual suggests this label, which sites also use for other devices. */
    if (strcmp(label, "accelerator") == 0 && fs_cell_matches("nvidia*", value ?: "") &&
        !node->facts[FS_NODE_ACCELERATOR])
        fs_cluster_node_learn(arena, node, FS_NODE_ACCELERATOR, value);
}

/* The label has dashes for spaces, and ends in the way that the GPU is divided. */
static const char *model_of(struct fs_fleet_reader *reader, const char *product) {
    char *name = fs_copy(&reader->scratch, product);
    char *ending = strstr(name, "-MIG-") ?: strstr(name, "-SHARED");
    if (ending)
        *ending = 0;
    fs_models models = fs_cached_models(&reader->cache, name);
    return models.count == 1 ? models.items[0]->name : name;
}

/* NULL unless the node's type is one with GPUs. Other clouds reuse names such as g3.xlarge. */
static const struct fs_cloud *instance_of(struct fs_arena *arena,
                                          const struct fs_cluster_node *node) {
    const char *type = node->facts[FS_NODE_INSTANCE_TYPE];
    const struct fs_cloud *cloud = type ? fs_cloud_named(arena, type) : NULL;
    if (!cloud || !node->provider || !*node->provider)
        return cloud;
    const char *scheme = strcmp(cloud->cloud, "gcp") == 0 ? "gce" : cloud->cloud;
    return fs_skip_any_case(node->provider, scheme) != node->provider ? cloud : NULL;
}

/* The driver's name is the surest. An accelerator label may be a site's word, such as "vgpu". */
static const char *gpu_name_of(struct fs_fleet_reader *reader, const struct fs_cluster_node *node,
                               const struct fs_cloud *instance) {
    const char *product = node->facts[FS_NODE_PRODUCT] ?: node->facts[FS_NODE_MIG_PRODUCT];
    const char *accelerator = node->facts[FS_NODE_ACCELERATOR];
    if (product)
        return model_of(reader, product);
    if (instance && !(accelerator && fs_cached_models(&reader->cache, accelerator).count))
        return node->facts[FS_NODE_INSTANCE_TYPE];
    return accelerator ? model_of(reader, accelerator) : NULL;
}

static const char *dotted(struct fs_arena *arena, const char *const *parts, size_t most) {
    size_t count = 0;
    while (count < most && parts[count])
        count++;
    return count ? fs_join(arena, (fs_strings){(const char **)parts, count, 0}, ".") : NULL;
}

/*
 * GPU feature discovery has one set of labels for a node, so with several models it describes only
 * one of them. That shows where the node offers more GPUs than the labels count.
 */
static bool labels_cover_all_gpus(struct fs_fleet_reader *reader,
                                  const struct fs_cluster_node *node) {
    const char *replicas = node->facts[FS_NODE_REPLICAS];
    if (!replicas && strstr(node->facts[FS_NODE_PRODUCT] ?: "", "-SHARED"))
        return true;
    long count = (int)strtol(node->facts[FS_NODE_COUNT] ?: "0", NULL, 10);
    long copies = (int)strtol(replicas ?: "1", NULL, 10);
    long labelled = count * FS_MAX(copies, 1);
    return labelled <= 0 || node->gpus_offered <= labelled ||
           FS_FAIL(reader->error, FS_CAUSE_USAGE,
                   "its labels describe %ld of %ld GPUs, so the others may be another model. Leave "
                   "the node out and list it with nvidia-smi, or, if its GPUs are shared, correct "
                   "its label nvidia.com/gpu.replicas",
                   labelled, node->gpus_offered);
}

/* Under the mixed MIG strategy, the divided GPUs may be of another model than the whole ones. */
static bool add_mig_products(struct fs_fleet_reader *reader, const struct fs_cluster_node *node,
                             struct fs_fleet_entry entry) {
    const char *whole = entry.name ?: "";
    entry.capability = NULL;
    FS_EACH(product, node->mig_products) {
        entry.name = model_of(reader, *product);
        if (strcmp(entry.name, whole) != 0 && !fs_fleet_add(reader, &entry))
            return false;
    }
    return true;
}

enum fs_node_outcome fs_cluster_node_add(struct fs_fleet_reader *reader,
                                         const struct fs_cluster_node *node) {
    const char *const *facts = node->facts;
    const struct fs_cloud *instance = instance_of(&reader->scratch, node);
    const char *maker = facts[FS_NODE_MAKER];
    bool shows_other_maker =
        (maker && !fs_cell_matches("nvidia", maker)) || (instance && !instance->sm);
    if (shows_other_maker && !facts[FS_NODE_PRODUCT] && !node->has_gpus)
        return FS_NODE_OF_OTHER_MAKER;
    struct fs_fleet_entry entry = {
        .name = gpu_name_of(reader, node, instance),
        .capability = facts[FS_NODE_MAJOR] && facts[FS_NODE_MINOR]
                          ? dotted(&reader->scratch, &facts[FS_NODE_MAJOR], 2)
                          : facts[FS_NODE_CAPABILITY],
        .driver =
            facts[FS_NODE_DRIVER] ?: dotted(&reader->scratch, &facts[FS_NODE_DRIVER_MAJOR], 3) ?: facts[FS_NODE_VERSION],
        .host = node->name,
        .expects_driver = true,
        .capability_wins = true,
        .machine = fs_machine_named(facts[FS_NODE_PROCESSOR] ?: ""),
    };
    if (entry.name || entry.capability) {
        /* A cloud's machine has one model, and the clouds share GPUs without NVIDIA's labels. */
        bool has_one_model = instance || facts[FS_NODE_ACCELERATOR];
        bool added = (has_one_model || labels_cover_all_gpus(reader, node)) &&
                     fs_fleet_add(reader, &entry) && add_mig_products(reader, node, entry);
        return added ? FS_NODE_ADDED : FS_NODE_REFUSED;
    }
    if (!(node->has_gpus || maker || entry.driver || facts[FS_NODE_MAJOR] || facts[FS_NODE_MINOR]))
        return FS_NODE_WITHOUT_GPU;
    fs_error_set(
        reader->error, FS_CAUSE_USAGE,
        "the node has GPUs, but no label says which; run NVIDIA's GPU feature discovery on "
        "it, or label it nvidia.com/gpu.product=MODEL");
    return FS_NODE_REFUSED;
}
