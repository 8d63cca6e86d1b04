package io.finerts.agent.frameworks;

import io.finerts.agent.jdk.Memo;
import io.finerts.agent.rewrite.Hook;
import io.finerts.agent.state.SharedState;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** The work that Spring does once and keeps: test contexts, singleton beans and cached results. */
final class SpringHooks {
  private static final String REGISTRY =
      "org.springframework.beans.factory.support.DefaultSingletonBeanRegistry";

  private SpringHooks() {}

  static void register() {
    Contexts contexts = new Contexts();
    contexts.on(
        "org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate",
        "loadContext(");
    new Memo("context") {
      @Override
      protected String key(Object registry, Object bean) {
        return contexts.keyForLazyBean();
      }
    }.on(REGISTRY, "getSingleton(Ljava/lang/String;Lorg/");
    // A bean behind a proxy is registered as the proxy, whose own fields are empty.
    new Hook(false) {
      @Override
      protected Object enter(Object self, Object first, Object second) throws Exception {
        Object bean = second != null ? second : first;
        if (bean != null) {
          SharedState.watch(bean);
        }
        return null;
      }
    }.on(REGISTRY, "addSingleton(")
        .on("org.springframework.aop.target.SingletonTargetSource", "<init>(");
    new Memo("cached") {
      @Override
      protected String key(Object interceptor, Object invocation) throws Exception {
        ClassLoader loader = interceptor.getClass().getClassLoader();
        Class<?> type = loader.loadClass("org.aopalliance.intercept.MethodInvocation");
        return ((Method) type.getMethod("getMethod").invoke(invocation)).toString();
      }
    }.on("org.springframework.cache.interceptor.CacheInterceptor", "invoke(");
  }

  /** Every test that is handed a context passes through loadContext, cache hit or not. */
  private static final class Contexts extends Memo {
    private final Map<Object, Integer> numbers = new HashMap<>();
    private volatile String latest;

    Contexts() {
      super("context");
    }

    @Override
    protected synchronized String key(Object delegate, Object configuration) {
      numbers.putIfAbsent(configuration, numbers.size());
      latest = numbers.get(configuration).toString();
      return latest;
    }

    /** A bean made on first use joins the context that was handed out last. */
    String keyForLazyBean() {
      return latest;
    }
  }
}
