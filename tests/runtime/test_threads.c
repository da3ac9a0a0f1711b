/* Threads build compute and graphics pipelines on one device, and record, run and present with
 * them. It checks the results in any build, and is made for ThreadSanitizer. */
#include <pthread.h>

#include "tests/runtime/application.h"

enum { THREADS = 6, ROUNDS = 2 };

static work *const works[] = { count_fragments, draw_and_present, draw_through_every_stage, compute,
                               copy_images };
static pthread_barrier_t start;

struct worker {
    pthread_t thread;
    size_t first_work;
    int failures;
};

static void *do_all_works(void *argument)
{
    struct worker *worker = argument;
    pthread_barrier_wait(&start);
    for (size_t i = 0; i < ROUNDS * LENGTH(works); i++)
        worker->failures +=
            use_objects(works[(worker->first_work + i) % LENGTH(works)]) != VK_SUCCESS;
    return NULL;
}

/* They start in pairs, so that two want each of the driver's own shaders before it exists. */
static void run_workers(void)
{
    struct worker workers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){ .first_work = i / 2 };
        assert_int_equal(pthread_create(&workers[i].thread, NULL, do_all_works, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].failures, 0);
    pthread_barrier_destroy(&start);
}

TEST(threads_share_a_device_and_its_objects)
{
    OK(open_directly());
    with_shared_objects(run_workers);
    close_directly();
    assert_int_equal(application.prints, THREADS * ROUNDS * (PRINTS + EVERY_STAGE_PRINTS));
}

int main(int count, char **arguments)
{
    load_driver(count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_device_and_its_objects_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
