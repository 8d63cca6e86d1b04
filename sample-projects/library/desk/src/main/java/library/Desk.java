package library;

final class Desk {
  int feeOnReturn(int daysKept) {
    int late = daysKept - Loans.days(false);
    return late > 0 ? Loans.fineInCents(late) : 0;
  }
}
