#include "counters/cpu/team_activity.h"

#include <omp.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "support/wall_clock.h"
#include "tests/support/checks.h"

namespace layer_bench::testing {
namespace {

// Sleeps, so that the tests need no idle cores, and adds up how long that really took.
class Work {
 public:
  void operator()() {
    const WallClock clock;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    seconds_ += clock.seconds();
  }
  double seconds() const { return seconds_; }

 private:
  std::atomic<double> seconds_ = 0;
};

// Half of what wrongly counting one more thread would add.
constexpr double kSlack = 0.05;

class WatchedTeam : public ::testing::Test {
 protected:
  void SetUp() override {
#ifdef __clang__
    GTEST_SKIP() << "Clang's parallel regions do not go through GOMP_parallel";
#endif
  }
};

TEST_F(WatchedTeam, SerialCodeIsOneThreadWorking) {
  Work work;
  const TeamActivity activity = watch_team([&] { work(); });
  EXPECT_EQ(activity.parallel_regions, 0);
  EXPECT_EQ(activity.working_seconds, activity.wall_seconds);
}

TEST_F(WatchedTeam, EachThreadOfARegionCounts) {
  Work work;
  const TeamActivity activity = watch_team([&] {
#pragma omp parallel num_threads(3)
    work();
  });
  EXPECT_EQ(activity.parallel_regions, 1);
  EXPECT_GE(work.seconds(), 0.3);
  EXPECT_NEAR(activity.working_seconds, work.seconds(), kSlack);
}

TEST_F(WatchedTeam, WaitingAtABarrierOrForTheRegionsEndIsNotWork) {
  Work work;
  const TeamActivity activity = watch_team([&] {
#pragma omp parallel num_threads(2)
    {
      if (omp_get_thread_num() == 0) work();
#pragma omp barrier
      if (omp_get_thread_num() == 1) work();
    }
  });
  EXPECT_NEAR(activity.working_seconds, work.seconds(), kSlack);
}

TEST_F(WatchedTeam, ANestedRegionIsNotCountedTwice) {
  Work work;
  const TeamActivity activity = watch_team([&] {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(1)
    work();
  });
  EXPECT_EQ(activity.parallel_regions, 1);
  EXPECT_NEAR(activity.working_seconds, work.seconds(), kSlack);
}

}  // namespace
}  // namespace layer_bench::testing
