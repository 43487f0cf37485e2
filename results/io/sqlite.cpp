#include "results/io/sqlite.h"

#include <sqlite3.h>

#include <filesystem>

#include "support/errors.h"
#include "support/input_files.h"

namespace layer_bench::sqlite {
namespace {

int bind(sqlite3_stmt* statement, int position, const Value& value) {
  if (value.is_unknown()) return sqlite3_bind_null(statement, position);
  if (const auto* whole = value.as<std::int64_t>()) {
    return sqlite3_bind_int64(statement, position, *whole);
  }
  if (const auto* real = value.as<double>()) return sqlite3_bind_double(statement, position, *real);
  const std::string text = value.text();
  return sqlite3_bind_text64(statement, position, text.data(), text.size(), SQLITE_TRANSIENT,
                             SQLITE_UTF8);
}

}  // namespace

Statement::Statement(const Database& database, const std::string& sql)
    : database_(&database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle(), sql.c_str(), -1, &prepared, nullptr));
  handle_.reset(prepared);
}

Statement& Statement::with(const List& parameters) {
  sqlite3_reset(handle_.get());
  int position = 0;
  for (const Value& value : parameters) database_->check(bind(handle_.get(), ++position, value));
  return *this;
}

Statement& Statement::with_blob(int position, std::string_view bytes) {
  database_->check(
      sqlite3_bind_blob64(handle_.get(), position, bytes.data(), bytes.size(), SQLITE_TRANSIENT));
  return *this;
}

bool Statement::next() {
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_->check(status);
  return status == SQLITE_ROW;
}

std::int64_t Statement::whole(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string_view Statement::text(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

// Even a reader opens it for writing where it may, to undo what a killed writer left half done.
Database::Database(std::string path, bool may_create)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  constexpr int kPatienceMilliseconds = 600'000;
  sqlite3* opened = nullptr;
  // SQLite gives a meaning of its own to names such as ":memory:" and "file:x".
  const int status = sqlite3_open_v2(
      (std::filesystem::current_path() / path_).c_str(), &opened,
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(opened);
  check(status);
  note_input_file(path_);
  sqlite3_busy_timeout(opened, kPatienceMilliseconds);
}

void Database::execute(const std::string& sql) const {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::number(const std::string& sql, const List& parameters) const {
  Statement query(*this, sql);
  return query.with(parameters).next() ? query.whole(0) : 0;
}

void Database::check(int status) const {
  if (status != SQLITE_OK) throw InputError(path_ + ": " + sqlite3_errmsg(handle()));
}

}  // namespace layer_bench::sqlite
