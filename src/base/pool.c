#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/queue.h>

/* The demangler recurses once for each byte of a name. */
enum { STACK_BYTES = 8 << 20, DEPTHS = 64, MOST_JOBS = 256, MOST_KEPT_BYTES = 24 << 20 };

struct task {
    TAILQ_ENTRY(task) link;
    struct fs_group *group;
    void (*run)(void *argument);
    void *argument;
};

typedef FS_ARRAY(struct fs_buffer) buffers;

struct fs_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, task) queues[DEPTHS];
    pthread_t threads[MOST_JOBS];
    unsigned jobs, thread_count;
    size_t queued, idle;
    bool closing;
    struct fs_arena arena;
    buffers spare_buffers, scarce_buffers;
    sem_t scarce_left;
};

static _Thread_local const struct fs_group *current_group;

static unsigned processor_count(void) {
    cpu_set_t processors;
    return sched_getaffinity(0, sizeof processors, &processors) == 0
               ? (unsigned)CPU_COUNT(&processors)
               : MOST_JOBS;
}

struct fs_pool *fs_pool_create(unsigned jobs) {
    struct fs_pool *pool = fs_allocated(calloc(1, sizeof *pool));
    jobs = jobs ? jobs : processor_count();
    pool->jobs = FS_MIN(jobs, MOST_JOBS);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    sem_init(&pool->scarce_left, 0, (pool->jobs + 1) / 2);
    for (unsigned depth = 0; depth < DEPTHS; depth++)
        TAILQ_INIT(&pool->queues[depth]);
    return pool;
}

void fs_pool_destroy(struct fs_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    FS_EACH(buffer, pool->spare_buffers)
        fs_buffer_deinit(buffer);
    FS_EACH(buffer, pool->scarce_buffers)
        fs_buffer_deinit(buffer);
    fs_arena_deinit(&pool->arena);
    free(pool);
}

unsigned fs_pool_jobs(const struct fs_pool *pool) {
    return pool->jobs;
}

bool fs_pool_is_drained(struct fs_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool drained = pool->queued == 0;
    pthread_mutex_unlock(&pool->lock);
    return drained;
}

static void run_as(const struct fs_group *group, void (*run)(void *argument), void *argument) {
    const struct fs_group *outer = current_group;
    current_group = group;
    run(argument);
    current_group = outer;
}

/* With the lock held. */
static void run_task(struct fs_pool *pool, struct task *task) {
    TAILQ_REMOVE(&pool->queues[task->group->depth], task, link);
    pool->queued--;
    pthread_mutex_unlock(&pool->lock);
    run_as(task->group, task->run, task->argument);
    pthread_mutex_lock(&pool->lock);
    task->group->pending--;
    pthread_cond_broadcast(&pool->changed);
    free(task);
}

static bool serves(const struct task *task, const struct fs_group *group) {
    const struct fs_group *outer = task->group;
    while (outer && outer != group)
        outer = outer->parent;
    return outer;
}

/* With the lock held: runs the deepest task, or sleeps until something changes. */
static void work_once(struct fs_pool *pool, unsigned least_depth, const struct fs_group *only) {
    for (unsigned depth = DEPTHS; depth-- > least_depth;) {
        struct task *task = TAILQ_FIRST(&pool->queues[depth]);
        while (task && only && !serves(task, only))
            task = TAILQ_NEXT(task, link);
        if (task) {
            run_task(pool, task);
            return;
        }
    }
    pool->idle += least_depth == 0;
    pthread_cond_wait(&pool->changed, &pool->lock);
    pool->idle -= least_depth == 0;
}

static void *work(void *argument) {
    struct fs_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing)
        work_once(pool, 0, NULL);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Where the system refuses a thread, the ones that wait do the work. */
static void add_thread(struct fs_pool *pool) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&pool->threads[pool->thread_count], &attributes, work, pool) == 0)
        pool->thread_count++;
    pthread_attr_destroy(&attributes);
}

struct fs_group fs_group_start(struct fs_pool *pool) {
    unsigned outer_depth = current_group ? current_group->depth : 0;
    return (struct fs_group){pool, current_group, FS_MIN(outer_depth + 1, DEPTHS - 1), 0};
}

void fs_group_run(struct fs_group *group, void (*run)(void *argument), void *argument) {
    struct fs_pool *pool = group->pool;
    struct task *task = fs_allocated(malloc(sizeof *task));
    *task = (struct task){.group = group, .run = run, .argument = argument};
    pthread_mutex_lock(&pool->lock);
    TAILQ_INSERT_TAIL(&pool->queues[group->depth], task, link);
    group->pending++;
    if (++pool->queued > pool->idle && pool->thread_count + 1 < pool->jobs)
        add_thread(pool);
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void fs_group_wait(struct fs_group *group, size_t pending) {
    pthread_mutex_lock(&group->pool->lock);
    while (group->pending > pending)
        work_once(group->pool, group->depth, NULL);
    pthread_mutex_unlock(&group->pool->lock);
}

struct loop {
    size_t next, count;
    void (*step)(void *context, size_t index);
    void *context;
};

static void run_loop(void *argument) {
    struct loop *loop = argument;
    for (size_t index;
         (index = __atomic_fetch_add(&loop->next, 1, __ATOMIC_RELAXED)) < loop->count;)
        loop->step(loop->context, index);
}

void fs_pool_for(struct fs_pool *pool, size_t count, void (*step)(void *context, size_t index),
                 void *context) {
    struct loop loop = {0, count, step, context};
    if (!pool || count < 2) {
        run_loop(&loop);
        return;
    }
    struct fs_group group = fs_group_start(pool);
    for (size_t i = 1; i < FS_MIN(count, pool->jobs); i++)
        fs_group_run(&group, run_loop, &loop);
    run_as(&group, run_loop, &loop);
    /* Another loop's work could keep this thread long after its own loop has ended. */
    pthread_mutex_lock(&pool->lock);
    while (group.pending)
        work_once(pool, group.depth, &group);
    pthread_mutex_unlock(&pool->lock);
}

static struct fs_buffer take_spare(struct fs_pool *pool, buffers *spares) {
    struct fs_buffer buffer = {0};
    pthread_mutex_lock(&pool->lock);
    if (spares->count)
        buffer = spares->items[--spares->count];
    pthread_mutex_unlock(&pool->lock);
    return buffer;
}

static void add_spare(struct fs_pool *pool, buffers *spares, struct fs_buffer *buffer) {
    buffer->size = 0;
    pthread_mutex_lock(&pool->lock);
    *FS_PUSH(&pool->arena, *spares) = *buffer;
    pthread_mutex_unlock(&pool->lock);
    *buffer = (struct fs_buffer){0};
}

struct fs_buffer fs_pool_borrow(struct fs_pool *pool) {
    return take_spare(pool, &pool->spare_buffers);
}

void fs_pool_return(struct fs_pool *pool, struct fs_buffer *buffer) {
    add_spare(pool, &pool->spare_buffers, buffer);
}

struct fs_buffer fs_pool_borrow_scarce(struct fs_pool *pool) {
    while (sem_wait(&pool->scarce_left) != 0)
        continue;
    return take_spare(pool, &pool->scarce_buffers);
}

void fs_pool_return_scarce(struct fs_pool *pool, struct fs_buffer *buffer) {
    /* A rare giant would otherwise stay while all that follows adds to it. */
    if (buffer->capacity > MOST_KEPT_BYTES)
        fs_buffer_deinit(buffer);
    add_spare(pool, &pool->scarce_buffers, buffer);
    sem_post(&pool->scarce_left);
}
