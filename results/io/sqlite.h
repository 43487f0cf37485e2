#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "support/value.h"

struct sqlite3;
struct sqlite3_stmt;

// The little of SQLite that the history needs. Every failure is an InputError that names the file.
namespace layer_bench::sqlite {

class Database;

class Statement {
 public:
  Statement(const Database& database, const std::string& sql);

  // Starts it afresh, with these for its parameters. An unknown is NULL.
  Statement& with(const List& parameters);
  Statement& with_blob(int position, std::string_view bytes);

  // False when there are no more rows.
  bool next();

  // NULL gives 0, or no text. Text is valid until the next row.
  std::int64_t whole(int column) const;
  double real(int column) const;
  std::string_view text(int column) const;

 private:
  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

// Closing it undoes a transaction that is still open.
class Database {
 public:
  Database(std::string path, bool may_create);

  const std::string& path() const { return path_; }
  sqlite3* handle() const { return handle_.get(); }

  void execute(const std::string& sql) const;
  // The first column of the first row, or 0.
  std::int64_t number(const std::string& sql, const List& parameters = {}) const;
  void check(int status) const;

 private:
  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace layer_bench::sqlite
