package library;

public final class Loans {
  private Loans() {}

  public static int days(boolean isNewBook) {
    return isNewBook ? 7 : 28;
  }

  public static int fineInCents(int daysLate) {
    return daysLate * 20;
  }
}
